#include "sim/formats/vtk/vtk_xml.h"

#include <fmt/format.h>
#include <vtkLZ4DataCompressor.h>
#include <vtkLZMADataCompressor.h>
#include <vtkZLibDataCompressor.h>

#include "kernels/core/error.h"
#include "sim/base/text.h"

namespace dynascope::xml {
namespace {

constexpr int kMaxDepth = 32;
constexpr long kMaxElements = 100'000;

// VTK builds and frees its tree by recursion, and expands entities.
void refuse_unbounded_xml(std::string_view text) {
  text = text.substr(0, text.find("<AppendedData"));
  int depth = 0;
  long elements = 0;
  for (std::size_t at = 0; (at = text.find('<', at)) != std::string_view::npos; ++at) {
    const std::string_view tag = text.substr(at);
    if (tag.starts_with("<!DOCTYPE")) throw InputError("it has a DOCTYPE, which a VTK file does not");
    if (tag.starts_with("<!") || tag.starts_with("<?")) {
      at = std::min(text.find(tag.starts_with("<!--") ? "-->" : tag.starts_with("<![") ? "]]>" : ">", at), text.size());
      continue;
    }
    // A value in quotes may hold a '>'.
    for (; at < text.size() && text[at] != '>'; ++at) {
      if (text[at] == '"' || text[at] == '\'') at = std::min(text.find(text[at], at + 1), text.size());
    }
    depth += tag.starts_with("</") ? -1 : (at < text.size() && text[at - 1] == '/' ? 0 : 1);
    if (depth > kMaxDepth) throw InputError(fmt::format("its XML nests deeper than the limit of {}", kMaxDepth));
    if (++elements > kMaxElements)
      throw InputError(fmt::format("its XML has more than the limit of {} tags", kMaxElements));
  }
}

}  // namespace

Document::Document(std::string_view bytes) : stream_(as_utf8(bytes)) {
  refuse_unbounded_xml(stream_.view());
  vtkObject::GlobalWarningDisplayOff();  // failures are reported in our own words
  parser_->SetStream(&stream_);
  if (parser_->Parse() == 0 || parser_->GetRootElement() == nullptr) throw InputError("it is not a whole VTK XML file");
  const std::string compressor = attribute(root(), "compressor", "");
  if (compressor == "vtkZLibDataCompressor") {
    parser_->SetCompressor(vtkNew<vtkZLibDataCompressor>());
  } else if (compressor == "vtkLZ4DataCompressor") {
    parser_->SetCompressor(vtkNew<vtkLZ4DataCompressor>());
  } else if (compressor == "vtkLZMADataCompressor") {
    parser_->SetCompressor(vtkNew<vtkLZMADataCompressor>());
  } else if (!compressor.empty()) {
    throw InputError(fmt::format("its compressor {} is not supported", quote(compressor)));
  }
}

std::size_t Document::read(Element& array, void* values, std::size_t count, int type) {
  const std::string format = attribute(array, "format");
  if (format != "appended") return parser_->ReadInlineData(&array, format == "ascii" ? 1 : 0, values, 0, count, type);
  const std::optional<double> offset = parse_number(attribute(array, "offset"));
  if (!offset || !(*offset >= 0 && *offset < 1e15)) throw InputError("an array's offset is not a place in the file");
  return parser_->ReadAppendedData(std::llround(*offset), values, 0, count, type);
}

std::string name_of(Element& element) { return lower_case(element.GetName()); }

std::vector<Element*> children(Element* parent, std::string_view name) {
  std::vector<Element*> found;
  for (int i = 0; parent != nullptr && i < parent->GetNumberOfNestedElements(); ++i) {
    if (name.empty() || name_of(*parent->GetNestedElement(i)) == name) found.push_back(parent->GetNestedElement(i));
  }
  return found;
}

Element* child(Element* parent, std::string_view name) {
  const std::vector<Element*> found = children(parent, name);
  return found.empty() ? nullptr : found.front();
}

Element& required(Element* parent, const std::string& name) {
  Element* found = child(parent, lower_case(name));
  if (found == nullptr) throw InputError(fmt::format("<{}> has no <{}>", parent->GetName(), name));
  return *found;
}

std::string attribute(Element& element, const char* name, const char* otherwise) {
  const char* value = element.GetAttribute(name);
  if (value == nullptr && otherwise == nullptr)
    throw InputError(fmt::format("<{}> has no attribute '{}'", element.GetName(), name));
  return std::string(trimmed(value != nullptr ? value : otherwise));
}

}  // namespace dynascope::xml
