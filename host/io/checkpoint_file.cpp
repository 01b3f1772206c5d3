#include "io/checkpoint_file.hpp"

#include <fmt/core.h>

#include <deque>
#include <fstream>
#include <string_view>

#include "base/digest.hpp"
#include "io/output_folder.hpp"

namespace shoal {
namespace {

constexpr std::string_view kMagic = "SHOALCKP";
constexpr std::uint32_t kCheckpointVersion = 2;

std::string bytes_of(const std::filesystem::path& path) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  std::string bytes(error ? 0 : size, '\0');
  if (error || !std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes))) {
    throw InputError("cannot read " + path.string(), "Check its permissions");
  }
  return bytes;
}

}  // namespace

void write_checkpoint(const Checkpoint& checkpoint, const std::filesystem::path& folder) {
  OutputFile file{kCheckpointFile, {kMagic}};
  std::deque<std::string> held;  // the entries are large, and so are not copied
  const auto add = [&](std::string bytes) {
    file.parts.emplace_back(held.emplace_back(std::move(bytes)));
  };
  add(encode(kCheckpointVersion, checkpoint.call, checkpoint.options, checkpoint.facts,
             checkpoint.notes, std::uint64_t{checkpoint.entries.size()}));
  for (const auto& [key, bytes] : checkpoint.entries) {
    add(encode(key, std::uint64_t{bytes->size()}));
    file.parts.emplace_back(*bytes);
  }
  Digest checksum;
  for (const std::string_view part : file.parts) checksum.append(part);
  add(checksum.text());
  write_files(folder, {file});
}

Checkpoint read_checkpoint(const std::filesystem::path& folder) {
  const std::string path = folder / kCheckpointFile;
  const std::string bytes = bytes_of(path);
  const auto damaged = [&](std::string_view how) {
    return InputError(fmt::format("{} is damaged: {}", path, how),
                      "Put back a copy of it, or delete it and start the run anew");
  };
  if (bytes.size() < kMagic.size() + sizeof kCheckpointVersion + kDigestBytes) {
    throw damaged("it ends too early");
  }
  if (!bytes.starts_with(kMagic)) throw damaged("it does not begin as a checkpoint does");
  const std::string_view body(bytes.data(), bytes.size() - kDigestBytes);
  Decoder decoder(body.substr(kMagic.size()));
  const auto version = decoder.next<std::uint32_t>();
  if (version > kCheckpointVersion) {
    throw InputError(fmt::format("{} has format version {}, and this shoal reads up to {}", path,
                                 version, kCheckpointVersion),
                     "Resume it with the newer shoal that wrote it");
  }
  Digest checksum;
  checksum.append(body);
  if (!bytes.ends_with(checksum.text())) throw damaged("its checksum does not match");

  Checkpoint checkpoint;
  decoder(checkpoint.call, checkpoint.options, checkpoint.facts, checkpoint.notes,
          checkpoint.entries);
  // Format 1 has other keys, which the journal renames, and its searches had other defaults.
  if (version == 1 && checkpoint.call["command"] == "certify") {
    for (const auto& [name, value] : kSearchOfFormat1) {
      if (checkpoint.facts.try_emplace(fmt::format("--{}", name), value).second) {
        checkpoint.options[name] = value;
      }
    }
  }
  return checkpoint;
}

}  // namespace shoal
