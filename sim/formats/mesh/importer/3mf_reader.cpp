// 3MF's core, and the production extension's references between the models of one archive.
//
// Assimp 5.2 drops a model's unit and its objects' names, so libzip and Expat read it.
#include <expat.h>
#include <zip.h>

#include <charconv>
#include <functional>
#include <map>
#include <memory>
#include <sstream>

#include "sim/formats/mesh/importer/readers.h"

namespace dynascope {
namespace {

// Without its namespace's prefix.
std::string_view local_name(std::string_view name) { return name.substr(name.find(':') + 1); }

struct XmlElement {
  std::string_view name;
  const char** attributes;

  [[nodiscard]] std::string text(std::string_view key, const char* otherwise = "") const {
    for (const char** each = attributes; *each != nullptr; each += 2) {
      if (local_name(each[0]) == key) return each[1];
    }
    return otherwise;
  }

  template <class T>
  [[nodiscard]] T number(const char* key) const {
    const std::string word = text(key);
    const char* end = word.data() + word.find_last_not_of(' ') + 1;
    T value{};
    const auto result = std::from_chars(word.data() + std::min(word.find_first_not_of(" +"), word.size()), end, value);
    if (result.ec != std::errc() || result.ptr != end)
      throw InputError("the " + std::string(key) + " of a " + std::string(name) + " is not a number");
    return value;
  }
};

class ZipArchive {
 public:
  explicit ZipArchive(const std::string& bytes) {
    zip_source_t* source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr);
    zip_.reset(zip_open_from_source(source, ZIP_RDONLY, nullptr));
    if (!zip_) zip_source_free(source);
    if (!zip_) throw InputError("it is not a whole zip archive; the file is truncated, or not 3MF");
  }

  void visit_xml(const std::string& path, const std::function<void(const XmlElement&)>& visit) {
    const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(
        zip_fopen(zip_.get(), path.substr(path.starts_with('/') ? 1 : 0).c_str(), ZIP_FL_NOCASE), zip_fclose);
    if (!file) throw InputError("the archive lacks " + path + "; the file is damaged, or not 3MF");
    // An exception must not pass through Expat.
    std::exception_ptr failure;
    std::function<void(const XmlElement&)> guarded = [&](const XmlElement& element) {
      try {
        if (!failure) visit(element);
      } catch (const std::exception&) {
        failure = std::current_exception();
      }
    };
    const std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser(XML_ParserCreate(nullptr),
                                                                              XML_ParserFree);
    XML_SetUserData(parser.get(), &guarded);
    XML_SetStartElementHandler(parser.get(), [](void* handler, const char* name, const char** attributes) {
      (*static_cast<decltype(guarded)*>(handler))({local_name(name), attributes});
    });
    std::vector<char> chunk(1U << 16U);
    bool is_whole = true;
    for (int count = 1; is_whole && count > 0;) {
      // The last read checks the CRC.
      count = static_cast<int>(zip_fread(file.get(), chunk.data(), chunk.size()));
      is_whole = count >= 0 && XML_Parse(parser.get(), chunk.data(), count, count == 0 ? 1 : 0) == XML_STATUS_OK;
      if (failure) std::rethrow_exception(failure);
    }
    if (!is_whole) throw InputError(path + " in the archive is damaged");
  }

 private:
  std::unique_ptr<zip_t, decltype(&zip_discard)> zip_{nullptr, zip_discard};
};

struct Component {
  std::string model;
  std::string id;
  Affine placement;
};

struct ModelObject {
  std::string name;
  Mesh mesh;
  std::vector<Component> components;
};

struct Model {
  double metres = 0;
  std::map<std::string, ModelObject> objects;
  std::vector<Component> build;
};

Component component_of(const XmlElement& element, const std::string& model) {
  Component component{element.text("path", model.c_str()), element.text("objectid")};
  std::istringstream numbers(element.text("transform", "1 0 0 0 1 0 0 0 1 0 0 0"));
  for (Double3& axis : component.placement.axes) numbers >> axis.x >> axis.y >> axis.z;
  numbers >> component.placement.origin.x >> component.placement.origin.y >> component.placement.origin.z;
  if (numbers.fail()) throw InputError("a transform does not have 12 numbers");
  return component;
}

double metres_in(const std::string& unit) {
  const std::map<std::string, double> units = {{"micron", 1e-6}, {"millimeter", 1e-3}, {"centimeter", 1e-2},
                                               {"inch", 0.0254}, {"foot", 0.3048},     {"meter", 1}};
  if (!units.contains(unit)) throw InputError("its unit '" + unit + "' is not one of 3MF's");
  return units.at(unit);
}

class Package {
 public:
  explicit Package(const std::string& bytes) : archive_(bytes) {}

  GroupedMesh read() {
    std::string root;
    archive_.visit_xml("_rels/.rels", [&](const XmlElement& element) {
      if (element.text("Type").ends_with("/3dmodel")) root = element.text("Target");
    });
    if (root.empty()) throw InputError("the archive names no model, so it is not 3MF");
    whole_.metres = model(root).metres;
    add(model(root).build, "", {});
    return std::move(whole_);
  }

 private:
  const Model& model(const std::string& path) {
    if (models_.contains(path)) return models_[path];
    Model& read = models_[path];
    ModelObject* object = nullptr;
    archive_.visit_xml(path, [&](const XmlElement& e) {
      if (e.name == "model") read.metres = metres_in(e.text("unit", "millimeter"));
      if (e.name == "item") read.build.push_back(component_of(e, path));
      if (e.name == "beamlattice" || e.name == "booleanshape" || e.name == "displacementmesh")
        throw InputError("it has a " + std::string(e.name) + ", and only plain meshes are read");
      if (e.name == "object") {
        if (read.objects.contains(e.text("id"))) throw InputError("two objects have the id " + e.text("id"));
        object = &read.objects[e.text("id")];
        object->name = e.text("name", ("object" + e.text("id")).c_str());
      }
      if (e.name == "slicestack") object = nullptr;  // it has vertices of its own
      if (object == nullptr) return;
      if (e.name == "component") object->components.push_back(component_of(e, path));
      if (e.name == "vertex")
        object->mesh.vertices.push_back({e.number<double>("x"), e.number<double>("y"), e.number<double>("z")});
      if (e.name == "triangle")
        object->mesh.triangles.push_back({e.number<int>("v1"), e.number<int>("v2"), e.number<int>("v3")});
    });
    if (whole_.metres && read.metres != *whole_.metres) throw InputError("its models have different units");
    return read;
  }

  const ModelObject& object_of(const Component& component) {
    const auto& objects = model(component.model).objects;
    if (!objects.contains(component.id)) throw InputError("it places object " + component.id + ", which it lacks");
    return objects.at(component.id);
  }

  void add(const std::vector<Component>& components, const std::string& group, const Affine& outer) {
    std::vector<std::string> names;
    names.reserve(components.size());
    for (const Component& component : components) names.push_back(object_of(component).name);
    const std::vector<std::string> paths = member_paths(group, names);
    for (std::size_t i = 0; i < components.size(); ++i) {
      const Affine placement = outer * components[i].placement;
      add_instance(whole_, paths[i], object_of(components[i]).mesh, placement);
      add(object_of(components[i]).components, paths[i], placement);
    }
  }

  ZipArchive archive_;
  std::map<std::string, Model> models_;
  GroupedMesh whole_;
};

}  // namespace

GroupedMesh read_3mf(const std::string& bytes) { return Package(bytes).read(); }

}  // namespace dynascope
