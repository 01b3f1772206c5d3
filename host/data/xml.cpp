#include "data/xml.hpp"

#include <expat.h>
#include <fmt/core.h>

#include <exception>
#include <memory>
#include <new>

#include "shoal/errors.hpp"

namespace shoal {
namespace {

std::string_view without_prefix(std::string_view name) { return name.substr(name.find(':') + 1); }

class XmlWalk {
 public:
  XmlWalk(InputFile& file, const XmlHandlers& handlers) : file_(&file), handlers_(&handlers) {
    if (!parser_) throw std::bad_alloc();
    XML_SetUserData(parser_.get(), this);
    XML_SetElementHandler(parser_.get(), on_open, on_close);
    XML_SetCharacterDataHandler(parser_.get(), on_text);
    XML_SetStartDoctypeDeclHandler(parser_.get(), on_document_type);
  }

  void run() {
    constexpr std::size_t kPiece = std::size_t{1} << 18U;
    // Expat holds an unfinished tag whole, and may scan it again with every piece.
    constexpr std::size_t kMostPiecesInTag = 32;
    for (bool last = false; !last;) {
      const std::string piece = file_->read(kPiece);
      last = piece.empty();
      const XML_Status status =
          XML_Parse(parser_.get(), piece.data(), static_cast<int>(piece.size()), last ? 1 : 0);
      if (thrown_) std::rethrow_exception(thrown_);
      if (status != XML_STATUS_OK) refuse(XML_ErrorString(XML_GetErrorCode(parser_.get())));
      if (++silent_pieces_ > kMostPiecesInTag) refuse("a tag is too long");
    }
  }

 private:
  [[noreturn]] void refuse(std::string_view fault) const {
    throw InputError(fmt::format("{} has damaged XML: {}", file_->path(), fault),
                     "Open the file in a spreadsheet, and save it again");
  }

  // No exception may pass through Expat, which is C.
  template <class Work>
  static void guarded(void* data, const Work& work) {
    XmlWalk& walk = *static_cast<XmlWalk*>(data);
    if (walk.thrown_) return;
    walk.silent_pieces_ = 0;
    try {
      work(walk);
    } catch (...) {
      walk.thrown_ = std::current_exception();
      XML_StopParser(walk.parser_.get(), XML_FALSE);
    }
  }

  static void on_open(void* data, const char* name, const char** attributes) {
    guarded(data, [&](XmlWalk& walk) {
      constexpr std::size_t kDeepest = 100;
      if (++walk.depth_ > kDeepest) walk.refuse("it is nested too deeply");
      if (walk.handlers_->open) walk.handlers_->open({without_prefix(name), attributes});
    });
  }

  static void on_close(void* data, const char* name) {
    guarded(data, [&](XmlWalk& walk) {
      --walk.depth_;
      if (walk.handlers_->close) walk.handlers_->close(without_prefix(name));
    });
  }

  static void on_text(void* data, const char* text, int size) {
    guarded(data, [&](XmlWalk& walk) {
      if (walk.handlers_->text) walk.handlers_->text({text, static_cast<std::size_t>(size)});
    });
  }

  static void on_document_type(void* data, const char* /*name*/, const char* /*system*/,
                               const char* /*id*/, int /*has_subset*/) {
    guarded(data, [](XmlWalk& walk) { walk.refuse("it declares a document type"); });
  }

  InputFile* file_;
  const XmlHandlers* handlers_;
  std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser_{XML_ParserCreate(nullptr),
                                                                  XML_ParserFree};
  std::exception_ptr thrown_;
  std::size_t depth_ = 0;
  std::size_t silent_pieces_ = 0;
};

}  // namespace

std::string_view XmlTag::operator[](std::string_view attribute) const {
  for (const char** pair = attributes; *pair != nullptr; pair += 2) {
    if (without_prefix(pair[0]) == attribute) return pair[1];
  }
  return {};
}

void walk_xml(InputFile& file, const XmlHandlers& handlers) { XmlWalk(file, handlers).run(); }

}  // namespace shoal
