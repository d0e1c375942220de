#include <gmock/gmock.h>
#include <starpu.h>

#include <fstream>
#include <thread>

#include "drivers/support/installation.hpp"
#include "runtime/temporary_folder.hpp"
#include "tests/library/oracles.hpp"
#include "tests/library/placed_test.hpp"

namespace tessera::test {
namespace {

namespace fs = std::filesystem;

class Models : public testing::Test {
 protected:
  Models() {
    options.cache_dir = folder.path();
    options.gpus = 0;
    options.cpus = 3;
  }
  ~Models() override { end_runtime(); }

  /// As the end of a process does, this saves the models.
  static void end_runtime() {
    Options other;
    other.gpus = 0;
    other.cache_dir.clear();
    start(other);
  }

  Report multiply(Placement placement, std::optional<Index> tile = {}) {
    Options chosen = options;
    std::tie(chosen.placement, chosen.tile) = std::pair(placement, tile);
    return Oracle<float>::gemm(Op::none, Op::none, {200, 200, 200}, chosen);
  }

  Index samples_of(const std::string& operation, Index rows = 25) {
    Index samples = 0;
    for (const Timing& timing : models(options).timings)
      if (timing.operation == operation && timing.rows == rows) samples += timing.samples;
    return samples;
  }

  static void claim(const fs::path& file, const char* footprint, double microseconds) {
    std::ofstream(file) << "45 1 1 0 0 1 1 1\n0 0 0 0 nan nan 0 0 0 nan nan nan 0\n"
                        << footprint << " 0 0 " << microseconds << " 0 0 0 9\n";
  }

  static std::vector<fs::path> files_in(const fs::path& root) {
    std::vector<fs::path> files;
    for (const auto& entry : fs::recursive_directory_iterator(root))
      if (entry.is_regular_file()) files.push_back(entry);
    return files;
  }
  [[nodiscard]] fs::path file_of(const std::string& operation) const {
    const std::vector<fs::path> files = files_in(folder.path() / "models/v1");
    return *std::find_if(files.begin(), files.end(),
                         [&](auto& file) { return file.filename() == operation; });
  }

  runtime::TemporaryFolder folder;
  Options options;
};

TEST_F(Models, AreLearnedAndKept) {
  multiply(Placement::cpu, 25);
  // All but the first of each runtime's tasks count.
  EXPECT_EQ(samples_of("sgemm"), 511);
  end_runtime();
  multiply(Placement::cpu, 25);
  EXPECT_EQ(samples_of("sgemm"), 2 * 511);
  reset_models(options);
  EXPECT_EQ(samples_of("sgemm"), 0);
}

TEST_F(Models, ShowThatThreadsWhichAllCallFirstShareOneStart) {
  std::vector<std::jthread> threads(16);
  for (auto& thread : threads) thread = std::jthread([this] { multiply(Placement::cpu, 25); });
  threads.clear();
  EXPECT_EQ(samples_of("sgemm"), 16 * 512 - 1);
}

TEST_F(Models, DecideWhereACallRuns) {
  start(options);
  for (const Placement placement :
       {Placement::direct, Placement::cpu, Placement::direct, Placement::cpu})
    multiply(placement);
  const auto claim_an_hour_for = [&](const std::string& operation) {
    end_runtime();
    // In format 1, this footprint is that of 202 x 202 x 202.
    claim(file_of(operation), "0f53d4f5", 3.6e9);
    start(options);
  };
  claim_an_hour_for("sgemm-direct");
  EXPECT_EQ(multiply(Placement::automatic).placement, Placement::cpu);
  claim_an_hour_for("sgemm-cpu");
  fs::remove(file_of("sgemm-direct"));
  end_runtime();
  start(options);
  EXPECT_EQ(multiply(Placement::automatic).placement, Placement::direct);
}

TEST_F(Models, GiveAnUntimedPlacementATrial) {
  start(options);
  for (int call = 0; call < 2; ++call) multiply(Placement::cpu);
  end_runtime();
  // Just under what the formula gives a single core.
  options.placement = Placement::direct;
  const double direct = expected_seconds({Routine::gemm, precision<float>, 200, 200, 200}, options);
  options.placement = Placement::automatic;
  end_runtime();
  claim(file_of("sgemm-cpu"), "0f53d4f5", 0.9e6 * direct);
  start(options);
  EXPECT_EQ(multiply(Placement::automatic).placement, Placement::cpu);
  for (int call = 0; call < 12; ++call) multiply(Placement::automatic);
  EXPECT_GE(samples_of("sgemm-direct", 202), 2);
}

TEST_F(Models, SayHowLongACallWillTake) {
  const auto product = [](Index n) { return Problem{Routine::gemm, precision<float>, n, n, n}; };
  EXPECT_EQ(expected_seconds(product(0), options), 0);
  const double seconds = expected_seconds(product(4000), options);
  EXPECT_NEAR(expected_seconds(product(8000), options) / seconds, 8, 0.5);
  options.placement = Placement::direct;
  EXPECT_NEAR(expected_seconds(product(4000), options) / seconds, 3, 0.5);
  EXPECT_THROW(expected_seconds(product(-1), options), std::invalid_argument);
}

TEST_F(Models, ThatAreDamagedAreLearnedAgain) {
  multiply(Placement::cpu, 25);
  end_runtime();
  const fs::path file = file_of("sgemm");
  const std::string whole = (std::ostringstream() << std::ifstream(file).rdbuf()).str();
  for (const std::string& damaged :
       {std::string(), whole.substr(0, whole.size() / 2), std::string(5000, '\xff'),
        "46" + whole.substr(whole.find("45") + 2)}) {
    std::ofstream(file) << damaged;
    multiply(Placement::cpu, 25);
    EXPECT_EQ(samples_of("sgemm"), 511);
    end_runtime();
  }
}

TEST_F(Models, ThatAreWildlyWrongSpoilNoResult) {
  multiply(Placement::cpu, 25);
  end_runtime();
  const fs::path hardware = file_of("sgemm").parent_path();
  options.placement = Placement::cpu;
  for (std::mt19937 random; const char* footprint : {"00000000", "0f53d4f5", "3fffffff"})
    for (int round = 0; round < 2; ++round) {
      for (const char* operation : {"sgemm", "sgetrf", "sadvance", "supdate", "strsm"})
        claim(hardware / operation, footprint, random() % 2 == 0 ? 1e-6 : 1e12);
      Oracle<float>::gemm(Op::none, Op::none, {400, 300, 200}, options);
      Oracle<float>::gesv(400, 2, options);
      end_runtime();
    }
}

TEST_F(Models, NeedNoCacheThatCanBeWritten) {
  options.cache_dir = "/dev/null/cache";
  multiply(Placement::cpu, 25);
  EXPECT_EQ(samples_of("sgemm"), 511);
}

TEST_F(Models, AreInAFormatThatStarpuReads) {
  multiply(Placement::cpu, 25);
  export_models(folder.path() / "exported", options);
  std::vector<fs::path> files = files_in(drivers::installation() / "share/tessera/perf-models/v1");
  for (const fs::path& file : files_in(folder.path() / "exported")) files.push_back(file);
  for (const fs::path& file : files) {
    starpu_perfmodel model{};
    ASSERT_EQ(starpu_perfmodel_load_file(file.c_str(), &model), 0) << file;
    char* text = nullptr;
    std::size_t size = 0;
    std::FILE* stream = open_memstream(&text, &size);
    starpu_perfmodel_print_all(&model, nullptr, nullptr, nullptr, stream);
    std::fclose(stream);
    EXPECT_THAT(text, testing::ContainsRegex("\n[0-9a-f]{8}\t")) << file;
    std::free(text);
    starpu_perfmodel_unload_model(&model);
  }
}

}  // namespace
}  // namespace tessera::test
