// Every parser, on damaged input and on input that is only untidy.
#include <nlohmann/json.hpp>
#include <tessera/options.hpp>

#include "drivers/support/errors.hpp"
#include "drivers/support/sizes.hpp"
#include "dropin/nvblas_config.hpp"
#include "dropin/report.hpp"
#include "runtime/models/model_file.hpp"
#include "runtime/plain_text.hpp"
#include "runtime/simulated/platform.hpp"
#include "tests/drivers/mutator.hpp"
#include "tests/drivers/npy_bytes.hpp"
#include "tests/drivers/scratch_folder.hpp"

namespace tessera::drivers {
namespace {

/// Returns a description of what it has read, of which it checks what the rest of the code relies
/// on, or throws std::invalid_argument.
using Parser = std::function<std::string(const std::string&)>;

class Parsers : public InScratchFolder {
 protected:
  static void fuzz(const Parser& parse, const std::vector<std::string>& samples, int count = 2000) {
    for (const std::string& sample : samples) EXPECT_NO_THROW(parse(sample)) << sample;
    Mutator mutator;
    int refused = 0;
    for (int i = 0; i < count && !HasFailure(); ++i) {
      const std::string text = mutator.mutant_of(samples[i % samples.size()]);
      SCOPED_TRACE(testing::PrintToString(text));
      try {
        parse(text);
      } catch (const std::invalid_argument&) {
        ++refused;
      }
    }
    EXPECT_GT(refused, 0);
    EXPECT_LT(refused, count);
  }

  static std::string replaced(std::string text, const std::string& from, const std::string& to) {
    for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
      text.replace(at, from.size(), to);
    return text;
  }

  static std::string in_capitals(std::string text) {
    for (char& letter : text) letter = std::toupper(letter, std::locale::classic());
    return text;
  }

  /// Also as editors may save it.
  static void expect_read_alike(const Parser& parse, const std::string& clean,
                                std::vector<std::string> variants) {
    variants.insert(variants.end(),
                    {"\xef\xbb\xbf" + clean, replaced(clean, "\n", "\r\n"),
                     "\n" + replaced(clean, "\n", " \n\n\t\r\n "), replaced(clean, " ", "\t "),
                     std::string(runtime::trimmed(clean))});
    for (const std::string& text : variants) EXPECT_EQ(parse(text), parse(clean)) << text;
  }

  static std::string matrix(const std::string& text) {
    std::istringstream file(text);
    const auto reader = text.starts_with('\x93') ? read_npy(file) : read_matrix_market(file);
    const Index rows = reader->header.rows;
    const Index columns = reader->header.columns;
    EXPECT_GE(std::min(rows, columns), 0);
    if (1.0 * rows * columns > 1e4) refuse("the drivers would first check that this fits");
    constexpr Index margin = 64;
    std::vector<std::complex<float>> all(rows * columns + 2 * margin);
    reader->read(MatrixView(&all[margin], rows, columns));
    for (Index i = 0; i < margin; ++i) EXPECT_TRUE(all[i] == 0.0F && all.rbegin()[i] == 0.0F);
    return testing::PrintToString(rows) +
           std::string(reinterpret_cast<char*>(all.data()), all.size() * sizeof all.front());
  }

  static std::string sizes(const std::string& text) {
    const std::vector<Index> list = parse_sizes("-n", text);
    EXPECT_GE(std::ranges::min(list), 0);
    return fmt::to_string(fmt::join(list, ","));
  }

  static std::string nvblas(const std::string& text) {
    std::istringstream file(text);
    const auto config = dropin::NvblasConfig::read(file);
    EXPECT_GE(config.tile, 0);
    for (const Index gpu : config.gpus) EXPECT_GE(gpu, 0);
    return fmt::format("{} {} {} {}", config.cpu_library, config.tile, fmt::join(config.gpus, ","),
                       fmt::join(config.disabled, ","));
  }

  static std::string model(const std::string& text) {
    std::istringstream file(text);
    const runtime::History history = runtime::read_history(file);
    if (history.entries.empty()) refuse("it is ignored");
    const double seconds = history.estimate(
        {100, 200, 300}, [](runtime::Dimensions size) { return 1e-10 * size.fmas(); }, true);
    EXPECT_TRUE(std::isnormal(seconds) && seconds > 0) << seconds;
    std::stringstream saved;
    write_history(history, false, 2, saved);
    EXPECT_EQ(runtime::read_history(saved).entries.size(), history.entries.size());
    return saved.str();
  }

  static std::string platform(const std::string& text) {
    const auto read = runtime::Platform::read(put("platform.json", text));
    // Truncating a file makes some file systems write it out.
    std::filesystem::remove("platform.json");
    EXPECT_TRUE(read.cores >= 1 && read.cores <= 256 && read.gpus >= 1 && read.gpus <= 8);
    EXPECT_GT(read.gpu_memory, 0);
    for (const double rate : {read.host_link, read.bus, read.peer_link})
      EXPECT_TRUE(std::isnormal(rate) && rate > 0);
    return fmt::format("{} {} {} {} {}", read.cores, read.gpus, read.gpu_memory,
                       read.gpu_double_flops, read.bus);
  }

  static std::string report(const std::string& text) {
    dropin::Tally tally;
    tally.add(nlohmann::ordered_json::parse(text, nullptr, false));
    EXPECT_GE(tally.run_seconds, 0);
    for (const auto& [kind, sum] : tally.sums)
      EXPECT_TRUE(kind.size >= 0 && sum.calls >= 0 && sum.seconds >= 0);
    return tally.to_json().dump();
  }

  static Parser setting(std::string_view flag) {
    return [flag](const std::string& text) {
      Options options;
      std::ranges::find(settings(), flag, &Setting::flag)->parse(options, text);
      EXPECT_GE(options.tile.value_or(1), 1);
      EXPECT_GE(options.gpu_memory.value_or(0), 0);
      for (const Index gpu : options.gpu_list) EXPECT_GE(gpu, 0);
      EXPECT_EQ(std::ranges::count(schedulers(), options.scheduler), 1);
      return fmt::format("{} {} {} {} {}", options.tile.value_or(0), options.gpu_memory.value_or(0),
                         fmt::join(options.gpu_list, ","), options.scheduler,
                         name(options.placement));
    };
  }
};

TEST_F(Parsers, OfMatrixMarket) {
  const std::string banner = "%%MatrixMarket matrix ";
  const std::string array = banner + "array real general\n% note\n2 2\n1.5e+01\n-2\n.5e-003\n4\n";
  const std::string entries = banner + "coordinate complex hermitian\n3 3 2\n1 1 2 0\n3 2 1e+1 5\n";
  expect_read_alike(matrix, array,
                    {in_capitals(array), replaced(array, "5e", "5D"), replaced(array, "e-", "-")});
  expect_read_alike(matrix, entries, {in_capitals(entries), replaced(entries, "e+", "d+")});
  fuzz(matrix, {array, entries, banner + "array integer skew-symmetric\n3 3\n1\n2\n3\n",
                banner + "coordinate pattern general\n2 5 3\n1 5\n2 1\n2 3\n"});
}

TEST_F(Parsers, OfNpy) {
  const std::string data(96, '\1');
  const std::string header = "{'descr': '<f8', 'fortran_order': False, 'shape': (3, 4), }\n";
  for (const std::string& other : {replaced(header, " ", "\t"), replaced(header, " ", "\r\n"),
                                   replaced(header, " ", ""), replaced(header, "'", "\"")})
    EXPECT_EQ(matrix(npy_bytes(other, data)), matrix(npy_bytes(header, data))) << other;
  fuzz(matrix, {npy_bytes(header, data)}, 200);
  fuzz([&](const std::string& text) { return matrix(npy_bytes(text, data)); },
       {header, "{'descr': '>c8', 'fortran_order': True, 'shape': (5,), }\n"}, 400);
}

TEST_F(Parsers, OfSizes) {
  EXPECT_EQ(sizes(" 5,\t1:100:X10 ,2:6:2\r\n"), "5,1,10,100,2,4,6");
  fuzz(sizes, {"4096", "7,1024:8192", "1:100:x10,5:9:2"}, 600);
}

TEST_F(Parsers, OfNvblasConfiguration) {
  const std::string clean =
      "NVBLAS_TILE_DIM 2048 # large\nNVBLAS_GPU_LIST 0 2\nNVBLAS_GPU_DISABLED_ZHERK\n"
      "NVBLAS_CPU_BLAS_LIB /lib/blas.so\n";
  expect_read_alike(nvblas, clean, {runtime::lower_case(clean)});
  fuzz(nvblas, {clean});
}

TEST_F(Parsers, OfModels) {
  std::ostringstream file;
  runtime::write_history({{{{200, 210, 220}, 2.5, 0.25, 9}, {{100, 100, 0}, 1e-5, 0, 1}}}, false, 2,
                         file);
  const std::string clean = file.str();
  expect_read_alike(model, clean,
                    {in_capitals(clean), replaced(clean, "e+", "D+"), replaced(clean, "\t", " "),
                     replaced(clean, "45\n", "45 # a remark\n")});
  fuzz(model, {clean});
}

TEST_F(Parsers, OfPlatforms) {
  const std::string clean = R"({"cpu": "a", "cores": 16, "gpu": "b", "gpus": 2,
"gpu_memory_gib": 1.5, "gpu_double_gflops": 780,
"host_link_gb_s": 58, "bus_gb_s": 25, "peer_link_gb_s": 370})";
  EXPECT_EQ(platform(clean), "16 2 1610612736 780000000000 25000000000");
  expect_read_alike(platform, clean, {in_capitals(clean)});
  EXPECT_THROW(platform(replaced(clean, "gflops", "flops")), std::invalid_argument);
  EXPECT_THROW(platform(replaced(clean, "16", "1.5")), std::invalid_argument);
  fuzz(platform, {clean}, 1000);
}

TEST_F(Parsers, OfReports) {
  const dropin::Tally tally{
      {{{"dgemm", 64, dropin::Place::gpus, dropin::Reason::failed}, {3, 0.5}}},
      2,
      0.25,
      7,
      1,
      "none"};
  const std::string clean = tally.to_json().dump(1);
  EXPECT_EQ(report(clean), tally.to_json().dump());
  expect_read_alike(report, clean, {});
  fuzz(report, {clean});
}

TEST_F(Parsers, OfSettings) {
  for (const auto& [flag, clean] : {std::pair<const char*, std::string>{"tile", "512"},
                                    {"gpu-list", "1, 3"},
                                    {"gpu-memory", "1.5 GiB"},
                                    {"sched", "dmdas"},
                                    {"placement", "hybrid"}}) {
    const Parser parse = setting(flag);
    for (const std::string& text :
         {in_capitals(clean), " " + clean + "\r", "\t" + replaced(clean, " ", "\t") + "\n"})
      EXPECT_EQ(parse(text), parse(clean)) << text;
    fuzz(parse, {clean}, 500);
  }
}

}  // namespace
}  // namespace tessera::drivers
