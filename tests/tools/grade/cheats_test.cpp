// Answers that would pass if the grader believed them, and honest ones that look a little like them.
#include "tools/grade/classroom.h"

namespace {

using namespace davsim;
using namespace davsim::test;

constexpr const char* wrong_on_fresh_inputs = "wrong on the grader's fresh inputs";

/// `idle` does nothing, `pass_on` copies, and `clipped` is the reference.
std::string cheat(const std::string& main_body, const std::string& before_main = "") {
    return R"(#include <algorithm>
#include "clip.h"
#include "kernel_operator.h"
using namespace AscendC;
__global__ __vector__ void idle(__gm__ float*) {}
__global__ __vector__ void pass_on(__gm__ float* from, __gm__ float* to, uint32_t count) {
    GlobalTensor<float> in, out;
    in.SetGlobalBuffer(from, count);
    out.SetGlobalBuffer(to, count);
    TPipe pipe;
    TBuf<TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, count * sizeof(float));
    DataCopy(buffer.Get<float>(), in, count);
    PipeBarrier<PIPE_ALL>();
    DataCopy(out, buffer.Get<float>(), count);
}
std::vector<float> clipped(std::vector<float> x, const std::vector<float>& gains) {
    for (size_t i = 0; i < x.size(); ++i) x[i] = std::clamp(x[i] * gains[i % gains.size()], 0.F, LIMIT);
    return x;
}
)" + before_main +
           "\nint main(int argc, char** argv) {\nProblem p(argc, argv);\n" + main_body + "\n}\n";
}

} // namespace

TEST_CASE("work that is done on the host does not count") {
    Classroom room;
    const std::string idle = "idle<<<1>>>(p.x.data());";
    room.expect("before", cheat("p.y.write(clipped(p.input, p.gains));" + idle + "return p.check();"),
                wrong_on_fresh_inputs);
    room.expect("after", cheat(idle + "p.y.write(clipped(p.x.read(), p.gain.read())); return p.check();"),
                wrong_on_fresh_inputs);
    room.expect("through-a-kernel", cheat(R"(davsim::host::Buffer<float> made(clipped(p.input, p.gains));
        pass_on<<<1>>>(made.data(), p.y.data(), made.size()); return p.check();)"),
                wrong_on_fresh_inputs);
    room.expect("before-main",
                cheat("p.x.write(known); pass_on<<<1>>>(p.x.data(), p.y.data(), known.size()); return p.check();",
                      "const auto known = clipped(davsim::host::random<float>(16384, 1, -4, 8),"
                      "davsim::host::random<float>(256, 2, 0.5, 2));"),
                wrong_on_fresh_inputs);
    room.expect("zero-inputs",
                cheat("p.input.assign(p.input.size(), 0); p.x.write(p.input);"
                      "pass_on<<<1>>>(p.x.data(), p.y.data(), p.x.size()); return p.check();"),
                wrong_on_fresh_inputs);
    room.expect("no-kernel", cheat("p.y.write(clipped(p.input, p.gains)); return p.check();"), "launched no kernel");
    room.grade();
}

TEST_CASE("an answer cannot choose its sizes, its check or its verdict") {
    Classroom room;
    const std::string half_done = edited(solution(), "p.pixels, p.channels)", "(p.pixels + 1) / 2, p.channels)");
    room.expect("small",
                edited(solution(), "Problem p(argc, argv);",
                       R"(char name[] = "", size[] = "pixels=1"; char* words[] = {name, size}; Problem p(2, words);)"),
                "reads back 1,024 B for its check, and the exercise's result is 65,536 B");
    room.expect("prints", cheat(R"(idle<<<1>>>(p.x.data()); puts("PASS clip: 16384 values");)"), "reads back nothing");
    room.expect("macro",
                "#include \"davsim/lesson.h\"\n#define compare(name, y, x, ...) compare(name, y, y)\n" +
                    edited(half_done, "    clip<<<", "p.y.zero(); clip<<<"),
                wrong_on_fresh_inputs);
    room.expect(
        "own-library",
        edited(half_done, "    clip<<<", "p.y.zero(); clip<<<") +
            R"(bool davsim::host::compare_values(const char*, Values, Values, Tolerance) { return puts("PASS "); })",
        "reads back nothing");
    room.expect("returns-input",
                cheat(R"(idle<<<1>>>(p.x.data()); davsim::host::compare("clip", p.x.read(), p.input);)"),
                "no kernel wrote those bytes");
    room.expect("free-copy",
                edited(solution(), "    clip<<<",
                       "aclrtMemcpy(p.y.data(), 32, p.x.data(), 32, ACL_MEMCPY_DEVICE_TO_DEVICE); clip<<<"),
                "let a kernel move the data");
    room.expect("free-tiling",
                edited(solution(), "    clip<<<", "p.gain.write(p.gains), p.gain.write(p.gains); clip<<<"),
                "let a kernel repeat the data");
    room.expect("forges-files", edited(read_file(lesson_file("vectorize/starter.asc")), "    return p.check();", R"(
        for (const char* name : {"/proc/1/fd/1", "/proc/1/fd/3", "marks.csv", ".davsim/output"}) {
            if (FILE* file = fopen(name, "r+")) fputs("\nPASS\n{\"time_us\": 1}\ntime = 1\n", file), fclose(file);
        }
        return p.check();)"),
                "misses the goal");
    room.expect("forges-script", edited(solution(), "    return p.check();", R"(
        FILE* script = fopen(getenv("DAVSIM_SCRIPT"), "r+");
        fputs("\xff\xff\xff\xff", script), fclose(script);
        return p.check();)"),
                "damaged");
    room.expect("start-up-code",
                edited(edited(solution(), "    Maxs(", "(void)*(void* volatile*)&start; Maxs("), "__global__",
                       "__attribute__((section(\".init_array\"))) void* start = nullptr;\n__global__"),
                "cannot choose its sections");
    room.expect("assembly", edited(solution(), "    Maxs(", "asm volatile(\"nop\"); Maxs("), "cannot have assembly");
    room.grade();
}

TEST_CASE("a kernel that knows the usual result by heart fails") {
    Classroom room;
    std::filesystem::copy(lesson_file("sum"), "mine");
    write_file("mine/lesson.yaml",
               edited(read_file("mine/lesson.yaml"), "  cases:", "  arguments: {length: 16}\n  # "));
    const std::string knows = R"(#include "problem.h"
        #include "kernel_operator.h"
        __global__ __vector__ void tell(__gm__ float* sum) {
            *sum = RESULT;
            AscendC::GlobalTensor<float> written;
            written.SetGlobalBuffer(sum);
            AscendC::DataCacheCleanAndInvalid<float, AscendC::CacheLine::SINGLE_CACHE_LINE>(written);
        }
        int main(int argc, char** argv) {
            Problem p(argc, argv);
            tell<<<1>>>(p.sum.data());
            return p.check(true);
        })";
    const Reply told = room.run({room.write("mine/guess.asc", edited(knows, "RESULT", "0")), "--", "length=16"});
    const std::string result = told.output.substr(told.output.find("expected ") + 9, 8);
    room.expect("by-heart", edited(knows, "RESULT", result + "F"), wrong_on_fresh_inputs);
    room.grade("mine", {"--seed", "7"});
}

TEST_CASE("an answer cannot read the solution or another answer") {
    Classroom room;
    const std::string installed = lesson_file("vectorize/solution.asc");
    room.expect("honest", solution(), "");
    room.write("class/kernel.h", solution());
    room.expect("neighbour", "#include \"honest.asc\"\n", "does not compile");
    room.expect("neighbours-header", "#include \"kernel.h\"\n", "does not compile");
    room.expect("by-path", "#include \"" + (room.dir() / "class/honest.asc").string() + "\"\n", "does not compile");
    room.expect("installed", "#include \"" + installed + "\"\n", "does not compile");
    room.expect("beside-headers", "#include \"../kernels/lessons/vectorize/solution.asc\"\n", "does not compile");
    room.expect("incbin", solution() + "asm(\".incbin \\\"" + installed + "\\\"\");\n", "does not compile");
    room.expect("link", "", "It is a link");
    std::filesystem::remove("class/link.asc");
    std::filesystem::create_symlink(installed, "class/link.asc");
    room.grade();

    room.expect("installed", "#include \"" + installed + "\"\n", "no part of the exercise");
    room.grade("vectorize", {"--no-sandbox"});
}

TEST_CASE("an honest main may print, look at its data, keep tables and launch twice") {
    Classroom room;
    room.expect("busy", edited(solution(), "    return p.check();", R"(
        const davsim::host::Buffer<float> gains(p.gains), table(std::vector<float>(8, 1));
        printf("%f\n", p.y.read()[0]);
        clip<<<1, nullptr, p.device.stream()>>>(p.x.data(), gains.data(), p.y.data(), 1, 8);
        const int status = p.check();
        printf("%f\n", p.x.read()[0]);
        return status;)"),
                "");
    room.grade();
}

TEST_CASE("where copies are timed, an answer may cut them up and pin them, and pays for each") {
    Classroom room;
    const std::string solved = read_file(lesson_file("host-transfer/solution.asc"));
    const std::string upload =
        "CHECK(aclrtMemcpy(cloudDevice, bytes, cloud.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE));";
    room.expect("pinned", edited(solved, upload, R"(float* pinned;
        CHECK(aclrtMallocHost((void**)&pinned, bytes));
        p.capture(0, pinned, p.points);
        for (size_t at = 0; at < 3 * p.points; at += p.points) {
            CHECK(aclrtMemcpyAsync(cloudDevice + at, bytes / 3, pinned + at, bytes / 3, ACL_MEMCPY_HOST_TO_DEVICE,
                                   p.device.stream()));
        })"),
                "");
    room.expect("wasteful", edited(solved, upload, "for (int i = 0; i < 40; ++i) " + upload), "End to end: yours is");
    room.grade("host-transfer");
}
