#include <fmt/format.h>
#include <sys/resource.h>

#include <numeric>
#include <sstream>

#include "drivers/files/lines.hpp"
#include "drivers/support/workloads.hpp"
#include "tests/drivers/npy_bytes.hpp"
#include "tests/drivers/scratch_folder.hpp"

namespace tessera::drivers {
namespace {

using Z = std::complex<double>;
using Reals = std::vector<double>;
using Complexes = std::vector<Z>;

class Files : public InScratchFolder {
 protected:
  static std::string mtx(const std::string& text) {
    return put("a.mtx", "%%MatrixMarket matrix " + text);
  }

  template <class Stored>
  static std::string npy(const std::string& type, const std::string& order,
                         const std::string& shape, const std::vector<Stored>& data) {
    const std::string header =
        "{'descr': '" + type + "', 'fortran_order': " + order + ", 'shape': " + shape + ", }\n";
    return put("a.npy", npy_bytes(header, {reinterpret_cast<const char*>(data.data()),
                                           data.size() * sizeof(Stored)}));
  }

  template <Scalar T = double>
  static void expect_refusal(const std::string& name, const std::string& message) {
    EXPECT_THAT([&] { values<T>(name); },
                testing::ThrowsMessage<std::invalid_argument>(testing::HasSubstr(message)));
  }
};

TEST_F(Files, MatrixMarketArraysOfEverySymmetry) {
  EXPECT_EQ(values(mtx("array real general\n2 2\n1\n2\n3\n4\n")), (Reals{1, 2, 3, 4}));
  EXPECT_EQ(values(mtx("array integer symmetric\n2 2\n1\n2\n3\n")), (Reals{1, 2, 2, 3}));
  EXPECT_EQ(values(mtx("array real skew-symmetric\n2 2\n5\n")), (Reals{0, 5, -5, 0}));
  EXPECT_EQ(values<Z>(mtx("array complex hermitian\n2 2\n1 0\n2 3\n4 0\n")),
            (Complexes{1, {2, 3}, {2, -3}, 4}));
  EXPECT_EQ(values(mtx("array real general\n0 3\n")), Reals{});
}

TEST_F(Files, MatrixMarketCoordinatesOfEverySymmetry) {
  EXPECT_EQ(values(mtx("coordinate real general\n2 2 3\n1 2 5\n2 1 1\n1 2 2\n")),
            (Reals{0, 1, 7, 0}));
  EXPECT_EQ(values(mtx("coordinate pattern symmetric\n2 2 2\n2 1\n2 2\n")), (Reals{0, 1, 1, 1}));
  EXPECT_EQ(values(mtx("coordinate integer skew-symmetric\n2 2 1\n1 2 3\n")), (Reals{0, -3, 3, 0}));
  EXPECT_EQ(values<Z>(mtx("coordinate complex symmetric\n2 2 1\n2 1 1 2\n")),
            (Complexes{0, {1, 2}, {1, 2}, 0}));
  EXPECT_EQ(values<Z>(mtx("coordinate complex hermitian\n2 2 1\n2 1 1 2\n")),
            (Complexes{0, {1, 2}, {1, -2}, 0}));
}

TEST_F(Files, MatrixMarketAsEditorsAndFortranSaveIt) {
  EXPECT_EQ(values(put("a.mtx",
                       "\xEF\xBB\xBF%%matrixmarket MATRIX Coordinate Real General\r\n% note\r\n\r\n"
                       " 2\t2  3 \r\n1 1 +1.5D+01\r\n\r\n% more\r\n2 1 -.5\r\n2\t2\t2.E0")),
            (Reals{15, -0.5, 0, 2}));
}

TEST_F(Files, MalformedMatrixMarketNamesItsLine) {
  expect_refusal(put("a.mtx", ""), "a.mtx: line 1: the file is empty");
  expect_refusal(put("a.mtx", "1,2\n3,4\n"), "line 1: this is neither");
  expect_refusal(mtx("array quaternion general\n"), "line 1: expected the field");
  expect_refusal(mtx("array real symmetric\n2 3\n"),
                 "line 2: only a general matrix may have unequal sides");
  expect_refusal(mtx("array real general\n%\n-1 3\n"), "line 3: the number of rows is negative");
  expect_refusal(mtx("array real general\n2 1\n1\n1,5\n"),
                 "line 4: expected a number, not \"1,5\"");
  expect_refusal(mtx("array real general\n2 1\n1\n"), "line 3: the file ends after 1 of its 2");
  expect_refusal(mtx("array real general\n1 1\n1\n2\n"), "line 4: more than the 1 entries");
  expect_refusal(mtx("array real general\n1 1\n1 2\n"), "line 3: unexpected \"2\"");
  expect_refusal(mtx("array real general\n1 1\n1e999\n"), "line 3: \"1e999\" is out of range");
  expect_refusal(mtx("array real general\n1 1\n" + std::string(70000, '1')),
                 "line 3: the line is longer");
  expect_refusal(mtx("coordinate real general\n2 2 1\n0 1 1\n"), "line 3: a row index of 0");
  expect_refusal(mtx("coordinate real general\n2 2 1\n1 1\n"), "line 3: the line ends before");
  expect_refusal(mtx("coordinate real symmetric\n2 2 2\n2 1 1\n1 2 1\n"), "line 4: this entry");
  expect_refusal<float>(mtx("array real general\n1 1\n1e50\n"), "line 3: the value is too large");
  expect_refusal(mtx("array complex general\n1 1\n1 1\n"), "the matrix is complex");
  expect_refusal("missing.mtx", "cannot read missing.mtx: No such file");
  expect_refusal(".", "cannot read .: Is a directory");
}

TEST_F(Files, LongMatrixMarketFilesKeepTheirOrderAndLineNumbers) {
  Reals expected(300'000);
  std::iota(expected.begin(), expected.end(), 0);
  const std::string whole =
      fmt::format("array real general\n600 500\n{}", fmt::join(expected, "\r\n\n"));
  EXPECT_EQ(values(mtx(whole)), expected);
  expect_refusal(mtx(whole + "\n1\n"), "line 600002: more than");
  expect_refusal(mtx(whole.substr(0, whole.size() - 7)), "line 599999: the file ends after 299999");

  std::string faulty = whole;
  for (const char* entry : {"\n100000\r", "\n200000\r"}) faulty[faulty.find(entry) + 1] = 'x';
  expect_refusal(mtx(faulty), "line 200003: expected a number");
}

TEST_F(Files, AReadErrorDoesNotPassForTheEndOfANumber) {
  struct Failing : std::stringbuf {
    using std::stringbuf::stringbuf;

   protected:
    int_type underflow() override { throw std::ios::failure("bad sector"); }
  } disk("12");
  std::istream in(&disk);
  std::string text;
  EXPECT_THROW(LineSource(in).take(text, 1), std::invalid_argument);
}

TEST_F(Files, NpyInEitherOrderAndAnyNumericType) {
  const Reals data{1, 2, 3, 4, 5, 6};
  EXPECT_EQ(values(npy("<f8", "True", "(2, 3)", data)), data);
  EXPECT_EQ(values(npy("<f8", "False", "(2, 3)", data)), (Reals{1, 4, 2, 5, 3, 6}));
  EXPECT_EQ(values(npy("<f8", "False", "(6,)", data)), data);
  EXPECT_EQ(values(npy<std::int16_t>("<i2", "False", "(1, 2)", {-1, 7})), (Reals{-1, 7}));
  EXPECT_EQ(values(npy<std::uint8_t>(">i2", "False", "(1, 1)", {1, 2})), Reals{258});
  EXPECT_EQ(
      values<Z>(npy<std::uint8_t>(">c8", "True", "(1, 1)", {0x3f, 0x80, 0, 0, 0x40, 0, 0, 0})),
      (Complexes{{1, 2}}));
}

TEST_F(Files, MalformedNpyNamesTheFault) {
  const Reals data{1, 2};
  expect_refusal(npy("<f8", "True", "(2, 3)", data), "ends before its 2 x 3 elements");
  expect_refusal(npy("<f8", "True", "(1, 1, 2)", data), "shape (1, 1, 2)");
  expect_refusal(npy("|O", "True", "(1, 2)", data), "element type \"O\"");
  expect_refusal(npy("<f8", "Maybe", "(1, 2)", data), "'fortran_order'");
  expect_refusal(put("a.npy", "\x93NUM"), "ends inside its .npy header");
}

TEST_F(Files, MayHaveMoreThanTwoToThe31Elements) try {
  constexpr Index n = 46341;
  const HostMatrix<float> matrix =
      MatrixFile(mtx("coordinate real general\n46341 46341 1\n46341 46341 7\n")).read<float>();
  EXPECT_EQ(matrix.data[n * n - 1], 7);
} catch (const std::bad_alloc&) {
  GTEST_SKIP() << "needs 8 GiB of address space";
}

TEST_F(Files, ReadBackExactlyAsWritten) {
  for (const char type : {'s', 'd', 'c', 'z'})
    with_type(type, []<Scalar T>() {
      const HostMatrix<T> matrix = random_matrix<T>(7, 5, 1);
      for (const char* name : {"out.npy", "out.mtx"}) {
        write_matrix(name, matrix.view());
        EXPECT_EQ(values<T>(name), std::vector<T>(matrix.data, matrix.data + 35));
        EXPECT_EQ(MatrixFile(name).header().rows, 7);
      }
    });
}

TEST_F(Files, AFailedWriteLeavesTheOldFileAndNothingElse) {
  const HostMatrix<double> matrix = random_matrix<double>(100, 100, 1);
  rlimit original{};
  getrlimit(RLIMIT_FSIZE, &original);
  for (const char* name : {"out.npy", "out.mtx"}) {
    put(name, "old");
    const rlimit small{1000, original.rlim_max};
    setrlimit(RLIMIT_FSIZE, &small);
    EXPECT_THROW(write_matrix(name, matrix.view()), std::invalid_argument);
    setrlimit(RLIMIT_FSIZE, &original);
    EXPECT_EQ(contents(name), "old");
  }
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator("."), {}), 2);
}

}  // namespace
}  // namespace tessera::drivers
