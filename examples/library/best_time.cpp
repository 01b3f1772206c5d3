// Trains on a table, and says when to stop for the best certificate.
#include <cstdio>
#include <shoal/shoal.hpp>

int main(int argc, char** argv) try {
  if (argc != 3) throw shoal::InputError("two arguments are needed", "Give a table and a folder");
  shoal::Options options;
  options.set("data", argv[1]).set("chains", 2000).set("eta", 0.05);

  const shoal::Outcome outcome = shoal::run(options, [](shoal::Stage /*stage*/, double share) {
    std::fprintf(stderr, "%3.0f %%\r", 100 * share);
    return true;
  });
  for (const auto& found : outcome.findings()) std::fprintf(stderr, "%s\n", found.text.c_str());
  outcome.save(argv[2]);

  const std::size_t best = outcome.best();
  std::printf("At t = %g the test risk is %.4f, and the certificate %g\n", outcome.times()[best],
              outcome.values("test_risk")[best], outcome.certificate().value_or(1));
} catch (const shoal::InputError& error) {
  std::fprintf(stderr, "best_time: %s\n", error.what());
  return 2;
} catch (const std::exception& error) {
  std::fprintf(stderr, "best_time: %s\n", error.what());
  return 1;
}
