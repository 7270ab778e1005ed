// A VTK XML file as a tree, with its arrays read on demand. Names are given in lower case and match in any.
// Everything here throws InputError, which leaves out the file's name.
#pragma once

#include <vtkNew.h>
#include <vtkXMLDataElement.h>
#include <vtkXMLDataParser.h>

#include <sstream>
#include <string_view>
#include <vector>

namespace dynascope::xml {

using Element = vtkXMLDataElement;

class Document {
 public:
  explicit Document(std::string_view bytes);

  [[nodiscard]] Element& root() const { return *parser_->GetRootElement(); }
  // `type` is VTK's number for it. Returns how many values there were, up to `count`.
  std::size_t read(Element& array, void* values, std::size_t count, int type);

 private:
  std::istringstream stream_;
  vtkNew<vtkXMLDataParser> parser_;
};

std::string name_of(Element& element);
// A null parent has none.
std::vector<Element*> children(Element* parent, std::string_view name = {});
// The first, or null.
Element* child(Element* parent, std::string_view name);
// These two take names as the format spells them.
Element& required(Element* parent, const std::string& name);
std::string attribute(Element& element, const char* name, const char* otherwise = nullptr);

}  // namespace dynascope::xml
