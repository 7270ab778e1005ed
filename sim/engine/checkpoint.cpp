#include "sim/engine/checkpoint.h"

#include <fmt/format.h>
#include <hdf5.h>

#include <cerrno>

#include "kernels/comm/communicator.h"
#include "kernels/core/error.h"
#include "sim/scene/scene_file.h"

namespace dynascope {
namespace {

// Format 1 differs only in what its scene's input and bodies were taken to be: see resume().
constexpr Index kCheckpointFormat = 2;

// What failed, for the caller to put into words: the cause differs between reading and writing.
struct Hdf5Failure : std::runtime_error {
  using std::runtime_error::runtime_error;
  int error = errno;
};

// An entry of the state is sound, but not of the length that the scene now gives it.
struct OtherLength : Hdf5Failure {
  using Hdf5Failure::Hdf5Failure;
};

template <class T>
T checked(T result, const std::string& what) {
  if (result < 0) throw Hdf5Failure(what);
  return result;
}

class Handle {
 public:
  Handle(hid_t id, const std::string& what) : id_(checked(id, what)) {}
  ~Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  operator hid_t() const { return id_; }
  // Closing flushes, so a writer must see it succeed.
  void close(const std::string& what) { checked(H5Idec_ref(std::exchange(id_, -1)), what); }

 private:
  hid_t id_;
};

void prepare_library() {
  // After a failed write, HDF5's own clean-up at exit crashes.
  H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

hid_t type_of(Element element) {
  switch (element) {
    case Element::Float32: return H5T_NATIVE_FLOAT;
    case Element::Int32: return H5T_NATIVE_INT32;
    case Element::Float64: return H5T_NATIVE_DOUBLE;
    default: return H5T_NATIVE_INT64;
  }
}

// Every dataset is one-dimensional, with a Fletcher checksum on each chunk.
hid_t create_dataset(hid_t parent, const std::string& name, hid_t type, hsize_t count) {
  const Handle space(H5Screate_simple(1, &count, nullptr), name);
  const Handle layout(H5Pcreate(H5P_DATASET_CREATE), name);
  if (const hsize_t chunk = std::min<hsize_t>(count, hsize_t{1} << 18U); chunk > 0) {
    checked(H5Pset_chunk(layout, 1, &chunk), name);
    checked(H5Pset_fletcher32(layout), name);
  }
  return H5Dcreate2(parent, name.c_str(), type, space, H5P_DEFAULT, layout, H5P_DEFAULT);
}

Index length_of(hid_t dataset, const std::string& name) {
  return checked(H5Sget_simple_extent_npoints(Handle(H5Dget_space(dataset), name)), name);
}

// Network file systems often have no locks, and none is needed: a checkpoint is whole once it has its name.
class FileAccess : public Handle {
 public:
  FileAccess() : Handle(H5Pcreate(H5P_FILE_ACCESS), "file") {
    checked(H5Pset_file_locking(*this, false, true), "file");
  }
};

template <class Values>
void write_array(hid_t parent, const std::string& name, hid_t type, const Values& values) {
  Handle dataset(create_dataset(parent, name, type, values.size()), name);
  checked(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()), name);
  dataset.close(name);
}

template <class Values>
Values read_array(hid_t parent, const std::string& name, hid_t type) {
  const Handle dataset(H5Dopen2(parent, name.c_str(), H5P_DEFAULT), name);
  const Index size = length_of(dataset, name);
  if (size > Index{1} << 31U) throw Hdf5Failure(name);
  Values values(size, 0);
  checked(H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()), name);
  return values;
}

void write_bytes(hid_t file, const std::string& name, std::string_view bytes) {
  write_array(file, name, H5T_NATIVE_UCHAR, bytes);
}

std::string read_bytes(hid_t file, const std::string& name) {
  return read_array<std::string>(file, name, H5T_NATIVE_UCHAR);
}

void write_integer(hid_t file, const char* name, Index value) {
  const Handle space(H5Screate(H5S_SCALAR), name);
  const Handle attribute(H5Acreate2(file, name, H5T_NATIVE_INT64, space, H5P_DEFAULT, H5P_DEFAULT), name);
  checked(H5Awrite(attribute, H5T_NATIVE_INT64, &value), name);
}

Index read_integer(hid_t file, const char* name) {
  Index value = 0;
  const Handle attribute(H5Aopen(file, name, H5P_DEFAULT), name);
  if (H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute), name)) != 1) throw Hdf5Failure(name);
  checked(H5Aread(attribute, H5T_NATIVE_INT64, &value), name);
  return value;
}

class StateTransfer : public StateVisitor {
 public:
  StateTransfer(Executor& executor, hid_t group, bool reading)
      : executor_(executor), group_(group), reading_(reading) {}

  [[nodiscard]] bool overwrites() const override { return reading_; }

  void visit(const StateEntry& entry) override {
    const std::string& name = entry.name;
    if (reading_ && entry.is_optional && checked(H5Lexists(group_, name.c_str(), H5P_DEFAULT), name) == 0) {
      absent_.insert(name);
      return;
    }
    const hid_t type = type_of(entry.element);
    Handle dataset(
        reading_ ? H5Dopen2(group_, name.c_str(), H5P_DEFAULT) : create_dataset(group_, name, type, entry.count), name);
    if (length_of(dataset, name) != entry.count) throw OtherLength(name);
    const Handle whole(H5Dget_space(dataset), name);
    for_each_piece(executor_, entry, reading_, [&](std::size_t offset, void* data, std::size_t bytes) {
      const hsize_t first = offset / element_bytes(entry.element);
      const hsize_t count = bytes / element_bytes(entry.element);
      const Handle piece(H5Screate_simple(1, &count, nullptr), name);
      checked(H5Sselect_hyperslab(whole, H5S_SELECT_SET, &first, nullptr, &count, nullptr), name);
      checked(reading_ ? H5Dread(dataset, type, piece, whole, H5P_DEFAULT, data)
                       : H5Dwrite(dataset, type, piece, whole, H5P_DEFAULT, data),
              name);
    });
    dataset.close(name);
  }
  std::vector<double> former(const std::string& name) override {
    if (!reading_ || checked(H5Lexists(group_, name.c_str(), H5P_DEFAULT), name) == 0) return {};
    is_migrated_ = true;
    return read_array<std::vector<double>>(group_, name, H5T_NATIVE_DOUBLE);
  }

  // A migrated state cannot have the stored hash, so only the chunks' checksums guard it.
  [[nodiscard]] bool has_lost_bits(Run& run, const std::string& stored_hash) const {
    return !is_migrated_ && run.state_hash(absent_) != stored_hash;
  }

 protected:
  bool is_migrated_ = false;

 private:
  Executor& executor_;
  hid_t group_;
  bool reading_;
  std::set<std::string> absent_;
};

// A body may cut other links than it did when format 1 was written. What its walls last returned is then left as in a
// new run, which the next step makes good.
class Format1Reader : public StateTransfer {
 public:
  Format1Reader(Executor& executor, hid_t group) : StateTransfer(executor, group, true) {}

  void visit(const StateEntry& entry) override {
    try {
      StateTransfer::visit(entry);
    } catch (const OtherLength&) {
      if (entry.name != "inner_links" && entry.name != "outer_held") throw;
      is_migrated_ = true;
    }
  }
};

// What the other ranks do while rank 0 writes.
class StateSender : public StateVisitor {
 public:
  explicit StateSender(Executor& executor) : executor_(executor) {}
  void visit(const StateEntry& entry) override {
    if (entry.own) for_each_piece(executor_, entry, false, {});
  }

 private:
  Executor& executor_;
};

InputError damaged(const Path& path, const std::string& what) {
  return InputError(
      fmt::format("{}: the checkpoint is truncated or damaged ({} cannot be verified). Use an earlier one, "
                  "or repeat the run from its scene.toml",
                  path.string(), what));
}

template <class Work>
auto with_checkpoint(const Path& path, Work work) {
  prepare_library();
  std::error_code error;
  // This names the cause when the file is missing or empty.
  if (const auto size = std::filesystem::file_size(path, error); error || size == 0) read_file(path, 0);
  try {
    const Handle file(H5Fopen(path.c_str(), H5F_ACC_RDONLY, FileAccess()), "its header");
    if (const Index format = read_integer(file, "format"); format < 1 || format > kCheckpointFormat) {
      throw InputError(
          fmt::format("{}: format = {} is not known to this version, which reads up to format {}. Update Dynascope",
                      path.string(), format, kCheckpointFormat));
    }
    const auto has = [&](const char* name) { return checked(H5Lexists(file, name, H5P_DEFAULT), name) > 0; };
    EmbeddedFiles embedded;
    if (has("input")) embedded.input = std::make_shared<const std::string>(read_bytes(file, "input"));
    if (has("object_files")) embedded.of_objects = read_bytes(file, "object_files");
    return work(file, parse_scene(read_bytes(file, "scene"), path, embedded));
  } catch (const Hdf5Failure& failure) {
    throw damaged(path, failure.what());
  }
}

}  // namespace

bool is_checkpoint(const Path& path) { return read_start(path, 4) == "\x89HDF" || extension_of(path) == ".h5"; }

void write_checkpoint(Run& run, const Scene& scene, const Path& path, const CheckpointRecords& records) {
  const std::size_t bytes = run.state_bytes();
  const std::string hash = run.state_hash();
  if (StateSender sender(run.executor()); !is_root_rank(run.executor())) return run.list_state(sender);
  prepare_library();
  const std::string text = format_scene(scene, path.parent_path());
  const std::string object_files = embedded_files_of(scene).of_objects;
  AtomicFile target(path,
                    bytes + text.size() + object_files.size() + (scene.input ? scene.input->bytes->size() : 0) + 65536);
  try {
    // Since version 1.10 the format has checksums on all of its own structures too.
    const FileAccess access;
    checked(H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110), "file");
    // Without a cache a full disk fails the write and not the close, after which HDF5 1.14 keeps a freed dataset.
    checked(H5Pset_cache(access, 0, 0, 0, 0), "file");
    Handle file(H5Fcreate(target.temporary().c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access), "file");
    write_integer(file, "format", kCheckpointFormat);
    write_integer(file, "step", run.clock().step);
    write_bytes(file, "scene", text);
    if (scene.input) write_bytes(file, "input", *scene.input->bytes);
    if (!object_files.empty()) write_bytes(file, "object_files", object_files);
    write_bytes(file, "state_hash", hash);
    Handle group(H5Gcreate2(file, "state", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT), "state");
    StateTransfer writer(run.executor(), group, false);
    run.list_state(writer);
    group.close("state");
    Handle extras(H5Gcreate2(file, "records", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT), "records");
    for (const auto& [name, values] : records) write_array(extras, name, H5T_NATIVE_DOUBLE, values);
    extras.close("records");
    file.close("file");
  } catch (const Hdf5Failure& failure) {
    target.fail(failure.error);
  }
  target.commit();
}

Scene read_checkpoint_scene(const Path& path) {
  return with_checkpoint(path, [](hid_t /*file*/, Scene scene) { return scene; });
}

Index read_checkpoint_step(const Path& path) {
  return with_checkpoint(path, [](hid_t file, const Scene& /*scene*/) { return read_integer(file, "step"); });
}

CheckpointRecords read_checkpoint_records(const Path& path) {
  return with_checkpoint(path, [](hid_t file, const Scene& /*scene*/) {
    CheckpointRecords records;
    if (checked(H5Lexists(file, "records", H5P_DEFAULT), "records") == 0) return records;
    const Handle group(H5Gopen2(file, "records", H5P_DEFAULT), "records");
    H5G_info_t contents{};
    checked(H5Gget_info(group, &contents), "records");
    for (hsize_t i = 0; i < contents.nlinks; ++i) {
      std::array<char, 256> name{};
      checked(H5Lget_name_by_idx(group, ".", H5_INDEX_NAME, H5_ITER_INC, i, name.data(), name.size(), H5P_DEFAULT),
              "records");
      records[name.data()] = read_array<std::vector<double>>(group, name.data(), H5T_NATIVE_DOUBLE);
    }
    return records;
  });
}

std::unique_ptr<Run> resume(Executor& executor, const Path& path) {
  return with_checkpoint(path, [&](hid_t file, const Scene& scene) {
    const Handle group(H5Gopen2(file, "state", H5P_DEFAULT), "state");
    const Index step = read_integer(file, "step");
    const auto read_by = [&](StateTransfer&& reader) {
      auto run = std::make_unique<Run>(executor, scene, step, reader);
      if (reader.has_lost_bits(*run, read_bytes(file, "state_hash"))) throw Hdf5Failure("state_hash");
      return run;
    };
    if (read_integer(file, "format") > 1) return read_by(StateTransfer(executor, group, true));
    try {
      return read_by(Format1Reader(executor, group));
    } catch (const OtherLength&) {
      if (!scene.input) throw;
      // Its input was misread then, so its state is that of another problem. The scene gives the right one.
      auto run = std::make_unique<Run>(executor, scene);
      run->advance(step);
      return run;
    }
  });
}

}  // namespace dynascope
