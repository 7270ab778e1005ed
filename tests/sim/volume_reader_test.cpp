#include "sim/formats/volume/volume_reader.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <tiffio.h>
#include <vtkImageData.h>
#include <vtkNew.h>
#include <vtkXMLImageDataWriter.h>
#include <zlib.h>

#include "sim/formats/frame_archive.h"
#include "sim/scene/registry.h"
#include "tests/support/files.h"

namespace dynascope {
namespace {

using testing::HasSubstr;

constexpr Int3 kCells{3, 2, 4};
constexpr const char* kNrrd = "NRRD0005\ntype: unsigned short\ndimension: 3\nsizes: 3 2 4\n";
constexpr const char* kBytes = "NRRD0005\ntype: uchar\nencoding: raw\n";
constexpr const char* kMeta = "NDims = 3\nDimSize = 3 2 4\nElementType = MET_USHORT\n";

// Voxel i holds 1000 + i.
std::string voxels(bool is_big_endian = false) {
  std::string bytes;
  for (std::uint16_t value = 1000; value < 1024; ++value)
    bytes += bytes_of(is_big_endian ? byte_swapped(value) : value);
  return bytes;
}

std::string deflated(const std::string& bytes) {
  std::string packed(compressBound(bytes.size()), '\0');
  uLongf size = packed.size();
  compress(reinterpret_cast<Bytef*>(packed.data()), &size, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  return packed.substr(0, size);
}

class Volumes : public testing::Test {
 protected:
  Volume read(const Path& path) { return parse_volume(read_input_file(path, 1 << 24), path, options_); }
  Volume read(const std::string& name, const std::string& bytes) { return read(folder_.with(name, bytes)); }

  static void expect_whole(const Volume& volume, double spacing = 0) {
    ASSERT_EQ(volume.cells, kCells);
    for (int i = 0; i < 24; ++i) ASSERT_EQ(volume[i], 1000 + i);
    EXPECT_LT(length(volume.spacing().value_or(Double3{}) - Double3{spacing, spacing, spacing}), 1e-12);
  }

  std::string tiff(const std::string& name, int first_page, int pages, const char* mode = "w", int channels = 1) {
    TIFF* file = TIFFOpen((folder_ / name).c_str(), mode);
    for (int page = first_page; page < first_page + pages; ++page) {
      for (const auto& [tag, value] : {std::pair(TIFFTAG_IMAGEWIDTH, 3),
                                       {TIFFTAG_IMAGELENGTH, 2},
                                       {TIFFTAG_BITSPERSAMPLE, 16},
                                       {TIFFTAG_SAMPLESPERPIXEL, channels},
                                       {TIFFTAG_COMPRESSION, COMPRESSION_LZW},
                                       {TIFFTAG_PLANARCONFIG, 1},
                                       {TIFFTAG_PHOTOMETRIC, channels == 1 ? 1 : 2}})
        TIFFSetField(file, tag, value);
      TIFFSetField(file, TIFFTAG_IMAGEDESCRIPTION, note_.c_str());
      TIFFSetField(file, TIFFTAG_XRESOLUTION, 0.25);
      TIFFSetField(file, TIFFTAG_YRESOLUTION, 0.25);
      TIFFWriteEncodedStrip(file, 0, voxels().data() + 12 * page, 12 * channels);
      TIFFWriteDirectory(file);
    }
    TIFFClose(file);
    return folder_ / name;
  }

  TemporaryFolder folder_;
  VolumeOptions options_;
  std::string note_ = "ImageJ=1.54\nunit=micron\nspacing=4\n";
};

TEST_F(Volumes, NrrdInEachOfItsForms) {
  const std::string head = kNrrd;
  expect_whole(read("a.nrrd", head + "endian: little\nencoding: raw\n\n" + voxels()));
  expect_whole(read("b.NRRD", head + "# a note\r\nEndian: big\r\nencoding: GZIP\r\nspacings: 2e-5 2e-5 2e-5\r\n\r\n" +
                                  deflated(voxels(true))),
               2e-5);
  std::string text;
  for (int i = 0; i < 24; ++i) text += std::to_string(1000 + i) + (i % 5 == 0 ? "\n" : " ");
  expect_whole(
      read("c.nrrd",
           head +
               "space dimension: 3\nspace directions: (4,0,-3) (0, 5, 0) (3,0,4)\nspace units: \"mm\" \"mm\" \"mm\"\n"
               "encoding: ascii\n\n" +
               text),
      0.005);
  EXPECT_FALSE(folder_.with("d.raw", "skip" + voxels()).empty());
  expect_whole(read("d.nhdr", head + "endian: little\nencoding: raw\nbyte skip: -1\ndata file: d.raw\n"));
  std::string hex = head + "note:=" + std::string(5000, 'a') + "\nendian: big\nencoding: hex\n\n";
  for (int i = 0; i < 24; ++i) hex += fmt::format("{:04x}", 1000 + i);
  expect_whole(read("e.nrrd", hex));
  EXPECT_THAT(refusal([&] { read("e.nrrd", hex.substr(0, hex.size() - 4)); }), HasSubstr("cut short"));
  EXPECT_THAT(refusal([&] { read("e.nrrd", hex + "0001"); }), HasSubstr("sizes or its type"));
}

TEST_F(Volumes, MetaImageInEachOfItsForms) {
  const std::string head = kMeta;
  expect_whole(read("a.mha", head + "ElementSpacing = 3 3 3\nElementDataFile = LOCAL\n" + voxels()), 3e-3);
  EXPECT_FALSE(folder_.with("my scan.zraw", deflated(voxels(true))).empty());
  expect_whole(read("b.mhd", "\xEF\xBB\xBF" + head +
                                 "CompressedData = True\r\n\r\nElementByteOrderMSB = True\r\n"
                                 "ElementDataFile = my scan.zraw\r\n"));
}

TEST_F(Volumes, TiffAsPagesOrAsAFolderOfSlices) {
  expect_whole(read(tiff("little.tif", 0, 4)), 4e-6);
  expect_whole(read(tiff("big.tiff", 0, 4, "wb8")), 4e-6);
  make_folder(folder_ / "stack");
  for (int slice = 0; slice < 4; ++slice) tiff("stack/s" + std::to_string(8 + slice) + ".tif", slice, 1);
  expect_whole(read(folder_ / "stack"), 4e-6);
  EXPECT_EQ(load_scene(folder_ / "stack").type->name, "fluid");
  EXPECT_THAT(refusal([&] { read(tiff("colour.tif", 0, 1, "w", 3)); }), HasSubstr("in colour"));
  const std::string whole = contents(folder_ / "little.tif");
  EXPECT_THAT(refusal([&] { read("cut.tif", whole.substr(0, whole.size() * 5 / 8)); }), HasSubstr("cut short"));
}

TEST_F(Volumes, VtiInEachOfItsEncodings) {
  const vtkNew<vtkImageData> image;
  image->SetDimensions(3, 2, 4);
  image->SetSpacing(5e-6, 5e-6, 5e-6);
  image->AllocateScalars(VTK_UNSIGNED_SHORT, 1);
  std::memcpy(image->GetScalarPointer(), voxels().data(), 48);
  for (int form = 0; form < 6; ++form) {
    const vtkNew<vtkXMLImageDataWriter> writer;
    writer->SetInputData(image);
    writer->SetFileName((folder_ / "a.vti").c_str());
    writer->SetDataMode(form % 3);
    writer->SetCompressorType(form / 3);
    writer->Write();
    expect_whole(read(folder_ / "a.vti"), 5e-6);
  }
  EXPECT_EQ(load_scene(folder_ / "a.vti").type->name, "fluid");
}

TEST_F(Volumes, AxesAreSwappedAndFlippedAsTheFileSays) {
  // The stored axes run along -y, z and x.
  const std::string letters = "abcdefghijkl";
  std::string numbers;
  for (const char letter : letters) numbers += fmt::format("{} ", int{letter});
  const std::vector<std::pair<std::string, std::string>> files = {
      {"a.nrrd",
       kBytes + ("dimension: 3\nsizes: 3 2 2\nspace: RAS\nspace directions: (0,-1,0) (0,0,2) (3,0,0)\n\n" + letters)},
      {"a.mha",
       "NDims = 3\nDimSize = 3 2 2\nElementType = MET_UCHAR\nElementSpacing = 1 2 3\nTransformMatrix = 0 -1 0 0 0 1 1 "
       "0 0\nElementDataFile = LOCAL\n" +
           letters},
      {"a.vti",
       R"(<VTKFile><ImageData WholeExtent="0 2 0 1 0 1" Spacing="1 2 3" Direction="0 0 1 -1 0 0 0 1 0"><Piece>)"
       R"(<PointData><DataArray type="UInt8" format="ascii">)" +
           numbers + "</DataArray></PointData></Piece></ImageData></VTKFile>"}};
  for (const auto& [name, bytes] : files) {
    options_.follows_directions = true;
    const Volume volume = read(name, bytes);
    EXPECT_EQ(volume.cells, (Int3{2, 3, 2})) << name;
    EXPECT_EQ(volume.bytes, "cibhagflekdj") << name;
    EXPECT_EQ(fmt::format("{} {} {}", volume.steps[0].size, volume.steps[1].size, volume.steps[2].size), "3 1 2")
        << name;
    options_.follows_directions = false;
    EXPECT_EQ(read(name, bytes).bytes, letters) << name;
  }
  options_.follows_directions = true;
  EXPECT_EQ(read("a.nrrd", kBytes + std::string("dimension: 2\nsizes: 2 2\nspacings: -1 1\n\nabcd")).bytes, "badc");
  const Volume slice =
      read("a.nrrd",
           kBytes + std::string("dimension: 2\nsizes: 2 2\nspace: LPS\nspace directions: (0,0,1) (0,1,0)\n\nabcd"));
  EXPECT_EQ(slice.cells, (Int3{2, 2, 1}));
  EXPECT_EQ(slice.bytes, "acbd");
}

TEST_F(Volumes, AChannelAndAFrameMustBeChosen) {
  const std::string letters = "abcdefghijklmnop";
  for (const auto& file : std::vector<std::pair<std::string, std::string>>{
           {"a.nrrd", kBytes + ("dimension: 5\nsizes: 2 2 1 2 2\nkinds: list domain domain domain time\n\n" + letters)},
           {"a.mha",
            "NDims = 4\nDimSize = 2 1 2 2\nElementNumberOfChannels = 2\nElementType = MET_UCHAR\nElementDataFile = "
            "LOCAL\n" +
                letters}}) {
    const auto voxels_of = [&](int channel, int frame) {
      options_ = {channel, frame};
      return read(file.first, file.second).bytes;
    };
    EXPECT_THAT(refusal([&] { voxels_of(0, 0); }), HasSubstr("Set channel"));
    EXPECT_THAT(refusal([&] { voxels_of(1, 0); }), HasSubstr("Set frame"));
    EXPECT_THAT(refusal([&] { voxels_of(3, 1); }), HasSubstr("channel = 3"));
    EXPECT_EQ(voxels_of(2, 1), "bdfh");
    EXPECT_EQ(voxels_of(1, 2), "ikmo");
  }
  note_ = "ImageJ=1.54\nimages=4\nchannels=2\nframes=2\n";
  options_ = {1, 2};
  const Volume page = read(tiff("a.tif", 0, 4));
  EXPECT_EQ(page.cells, (Int3{3, 2, 1}));
  EXPECT_EQ(page[0], 1012);
  EXPECT_THAT(refusal([&] { read(tiff("a.tif", 0, 3)); }), HasSubstr("cut short"));
  note_ = R"(<OME><Pixels SizeC="2" SizeT="1" SizeZ="2"/></OME>)";
  EXPECT_THAT(refusal([&] { read(tiff("a.tif", 0, 4)); }), HasSubstr("OME-TIFF"));
}

TEST_F(Volumes, NoUnitIsGuessed) {
  const auto spacing = [&](const std::string& fields) {
    return read("a.nrrd", kBytes + ("dimension: 2\nsizes: 2 2\n" + fields + "\n\nabcd")).spacing();
  };
  EXPECT_FALSE(spacing("spacings: 1 1"));
  EXPECT_FALSE(spacing("spacings: 0.002 0.002"));
  EXPECT_FALSE(spacing("spacings: 1e-6 1e-6\nunits: \"pixel\" \"pixel\""));
  EXPECT_EQ(spacing("spacings: 1 2\nunits: \"inch\" \"MM\""), (Double3{0.0254, 0.002, 0.0254}));
  EXPECT_THAT(refusal([&] { spacing("spacings: 1 1\nunits: \"s\" \"s\""); }), HasSubstr("'s' is not a known length"));
}

TEST_F(Volumes, AWrongSizeOrTypeIsNamed) {
  const std::string raw = "endian: little\nencoding: raw\n\n" + voxels();
  const std::vector<std::array<std::string, 3>> cases = {
      {"a.nrrd", "NRRD0004\ntype: uint8\ndimension: 3\nsizes: 3 2 4\n" + raw, "take 24 bytes, but it has 48"},
      {"a.nrrd", "NRRD0004\ntype: short\ndimension: 3\nsizes: 3 2 5\n" + raw, "cut short"},
      {"a.nrrd", "NRRD0004\ntype: block\nblock size: 2\ndimension: 3\nsizes: 3 2 4\n" + raw, "'block'"},
      {"a.nrrd", "NRRD0004\ntype: short\ndimension: 4\nsizes: 2 3 2 2\n" + raw, "4 dimensions"},
      {"a.nrrd", "NRRD0004\ntype: short\ndimension: 3\nsizes: 9000 2 4\n" + raw, "limit of 4096"},
      {"a.nrrd", "NRRD0004\ntype: short\ndimension: 3\nsizes: 4000 4000 4000\n" + raw, "past the limit"},
      {"a.nrrd", "NRRD0004\ntype: short\ndimension: 3\nsizes: 3 0 4\n" + raw, "size is zero"},
      {"a.nrrd", kNrrd + ("endian: little\nencoding: gzip\n\n" + deflated(voxels()).substr(0, 20)), "damaged"},
      {"a.nrrd", kNrrd + ("endian: little\nencoding: gzip\n\n" + deflated(std::string(1 << 22, 'a'))), "it has more"},
      {"a.nrrd", "P5 3 2", "NRRD"},
      {"a.mhd", kMeta + std::string("ElementDataFile = absent.raw\n"), "absent.raw: no such file"},
      {"a.mha", kMeta + ("ElementNumberOfChannels = 3\nElementDataFile = LOCAL\n" + voxels() + voxels() + voxels()),
       "3 channels"},
      {"a.tif", "GIF89a", "not a TIFF"},
      {"a.vti", "<VTKFile><ImageData><Piece/></ImageData></VTKFile>", "no array"}};
  for (const auto& one : cases) EXPECT_THAT(refusal([&] { read(one[0], one[1]); }), HasSubstr(one[2]));
}

TEST_F(Volumes, RealScansHaveTheirKnownSums) {
  if (!exists(data_folder() / "volumes")) GTEST_SKIP() << "no real data";
  for (const auto& [name, expected] : {std::pair("fiberform_100.tif", 64449827),
                                       {"HeadMRVolume.mhd", 3058332},
                                       {"BallBinary30x30x30_gz.nrrd", 14328 * 257}}) {
    const Volume volume = read(data_folder() / "volumes" / name);
    double sum = 0;
    for (Index i = 0; i < cell_count(volume.cells); ++i) sum += volume[i];
    EXPECT_EQ(sum, expected) << name;
  }
}

}  // namespace
}  // namespace dynascope
