// What an operator's host code may use of the toolkit, and what davsim shows of the tiling that it computes.
#include "common/base/text.h"
#include "support/catch.h"
#include "support/command.h"

using namespace davsim;
using nlohmann::json;

namespace {

/// ops/probe, with the body of its tiling function and what comes before it.
class Probe : public test::Shell {
public:
    Probe(const std::string& start, const std::string& tiling, const std::string& kernel = "") {
        write(".git/HEAD", "");
        write("ops/probe/op_host/probe.cpp", start + R"(
            #include "register/op_def_registry.h"
            static ge::graphStatus Tile(gert::TilingContext* context) {
                const int64_t mode = *context->GetAttrs()->GetInt(0);
                gert::TilingData& raw = *context->GetRawTilingData();
                )" + tiling + R"(
                return context->SetBlockDim(1);
            }
            namespace ops {
            struct Probe : OpDef {
                explicit Probe(const char* name) : OpDef(name) {
                    Output("y").DataType({ge::DT_INT32});
                    Attr("mode").Int();
                    Attr("pads").AttrType(OPTIONAL).ListListInt({{1, 2}, {}, {3}});
                    AICore().SetTiling(Tile);
                }
            };
            OP_ADD(Probe);
            })");
        write("ops/probe/op_kernel/probe.cpp",
              "#include \"kernel_operator.h\"\n" + kernel + "\n__global__ __aicore__ void probe(GM_ADDR y) {" +
                  "*(__gm__ int*)y = " + (kernel.find("template") != std::string::npos ? "RESULT" : "0") + ";}");
    }

    test::Reply call(int mode, int result = 0, const std::string& attributes = "") const {
        write("probe.yaml", "operator: ops/probe\noutputs: [{name: y, dtype: int32, shape: [1], expect: [" +
                                std::to_string(result) + "]}]\nattrs: {mode: " + std::to_string(mode) + attributes +
                                "}");
        return run({"probe.yaml", "-v"});
    }
    json tiling(int mode, int result = 0, const std::string& attributes = "") const {
        const test::Reply reply = call(mode, result, attributes);
        INFO(reply.output << reply.errors);
        REQUIRE(reply.status == 0);
        return reply.json().at("tiling");
    }
};

} // namespace

TEST_CASE("the report has a tiling's fields, however the host code wrote them") {
    const Probe probe(R"(#include "../op_kernel/plain.h"
        #include "register/op_impl_registry.h"
        #include "tiling/tiling_api.h"
        namespace optiling {
        BEGIN_TILING_DATA_DEF(Share)
            TILING_DATA_FIELD_DEF(int8_t, bias);
        END_TILING_DATA_DEF;
        BEGIN_TILING_DATA_DEF(Split)
            TILING_DATA_FIELD_DEF_STRUCT(Share, share);
            TILING_DATA_FIELD_DEF_ARR(uint16_t, 6, rows);
        END_TILING_DATA_DEF;
        }
        struct SameSize { char bytes[sizeof(Plain)]; };
        static void save(optiling::TilingDef& any, gert::TilingData& raw) {
            any.SaveToBuffer(raw.GetData(), raw.GetCapacity());
            raw.SetDataSize(any.GetDataSize());
        })",
                      R"(const Plain plain{{-5}, Side::Right, true, 0.25F, {{1}, {2}}, {{3, 4}}, UINT64_MAX};
        const SameSize decoy{};
        if (mode == 0) {
            optiling::Split split;
            split.share.set_bias(-3);
            split.get_rows()[0] = 9;
            save(split, raw);
            raw.Append(uint32_t{77});
        } else if (mode == 1) {
            *context->GetTilingData<Plain>() = plain;
        } else if (mode == 2) {
            raw.Append(plain);
        } else {
            const gert::ContinuousVectorVector& pads = *context->GetAttrs()->GetListListInt(1);
            for (size_t i = 0; i < pads.GetSize(); ++i) {
                raw.Append(uint32_t(pads.Get(i)->GetSize()));
                for (size_t j = 0; j < pads.Get(i)->GetSize(); ++j) {
                    raw.Append(uint32_t(static_cast<const int64_t*>(pads.Get(i)->GetData())[j]));
                }
            }
        }
        context->GetWorkspaceSizes(1)[0] = 4096;
        context->SetTilingKey(10000000000000000001ULL);)",
                      "#include \"plain.h\"");
    probe.write("ops/probe/op_kernel/plain.h", R"(#include <array>
        #include <cstdint>
        enum class Side : int16_t { Left, Right = -1 };
        struct Part { int32_t rows; };
        struct Plain : Part {
            static constexpr int limit = 8;
            Side side; bool last; float scale; Part parts[2]; std::array<uint8_t, 2> pair; uint64_t mask;
        };)");

    CHECK(probe.tiling(0) == R"json({"key": 10000000000000000001, "template_arguments": [], "blocks": 1,
        "workspace_bytes": 4096, "size_bytes": 18, "struct": "Split",
        "fields": {"share.bias": -3, "rows": [9, 0, 0, 0, 0, 0], "(words)": [77]}})json"_json);
    CHECK_THAT(probe.call(0).errors, ContainsSubstring("key 10000000000000000001, blocks 1, workspace 4096 B") &&
                                         ContainsSubstring("rows = [9, 0 (5 times)]"));
    const json plain = R"({"rows": -5, "side": -1, "last": true, "scale": 0.25, "parts[0].rows": 1, "parts[1].rows": 2,
        "pair": [3, 4], "mask": 18446744073709551615})"_json;
    CHECK(probe.tiling(1).at("fields") == plain);
    CHECK(probe.tiling(2).at("fields") == plain);

    CHECK(probe.tiling(3).at("fields").at("(words)") == json{2, 1, 2, 0, 1, 3});
    CHECK(probe.tiling(3, 0, ", pads: [[], [7, 2 * 4]]").at("fields").at("(words)") == json{0, 2, 7, 8});
    CHECK_THAT(probe.call(3, 0, ", pads: [[1.5]]").errors, ContainsSubstring("probe.yaml:3"));
    CHECK_THAT(probe.davsim({"init", "ops/probe", "-o", "draft.yaml"}).errors, !ContainsSubstring("error"));
    CHECK_THAT(read_file(probe.dir() / "draft.yaml"), ContainsSubstring("pads: [[1, 2], [], [3]]"));
}

TEST_CASE("a template's arguments come from a key that was set by hand, or not at all") {
    const Probe probe("", "if (mode != 0) context->SetTilingKey(mode);",
                      "#include \"keys.h\"\n#define RESULT Width + Wide * 100\ntemplate <int Width, bool Wide>");
    probe.write("ops/probe/op_kernel/keys.h", R"(#include "ascendc/host_api/tiling/template_argument.h"
        constexpr int narrow = 8;
        ASCENDC_TPL_ARGS_DECL(Probe, ASCENDC_TPL_UINT_DECL(Width, 2, ASCENDC_TPL_UI_MIX, 1, 3, 4, narrow),
                              ASCENDC_TPL_BOOL_DECL(Wide, 0, 1));
        ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_UINT_SEL(Width, ASCENDC_TPL_UI_LIST, narrow, 4),
                                             ASCENDC_TPL_BOOL_SEL(Wide, 0, 1)));)");
    CHECK(probe.tiling(0, 8).at("template_arguments") == json{"8", "0"});
    CHECK(probe.tiling(0b101, 104).at("template_arguments") == json{"4", "1"});
    // Not selected, not declared, and with bits to spare.
    for (const int key : {0b100, 0b011, 0b1001}) {
        CHECK_THAT(probe.call(key).errors, ContainsSubstring("stands for no ASCENDC_TPL_ARGS_SEL"));
    }
}

TEST_CASE("a tiling that fails for one bandwidth does not refuse a sweep's other points") {
    const Probe probe("#include \"tiling/platform/platform_ascendc.h\"", R"(uint64_t rate = 0;
        platform_ascendc::PlatformAscendC(context->GetPlatformInfo())
            .GetCoreMemBw(platform_ascendc::CoreMemType::HBM, rate);
        if (rate < 10) return ge::GRAPH_FAILED;)");
    REQUIRE(probe.call(0).status == 0);
    probe.davsim({"sweep", "probe.yaml", "--vary", "dram.bandwidth=100GB/s,1600GB/s", "--jobs", "1", "-o", "out"});
    CHECK_THAT(read_file(probe.dir() / "out/results.csv"), ContainsSubstring("refused: ") && ContainsSubstring(",ok"));
}

TEST_CASE("host code for the 950 has its own half, and writes its keys as loosely as published code") {
    const Probe probe(R"(#include "ascendc/host_api/tiling/template_argument.h"
        namespace mock { struct half {}; }
        using namespace mock;
        ASCENDC_TPL_ARGS_DECL(Probe, ASCENDC_TPL_BOOL_DECL(Tall, 0, 1), ASCENDC_TPL_BOOL_DECL(Wide, 0, 1));
        ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_BOOL_SEL(Tall, 0, 1)), ASCENDC_TPL_BOOL_SEL(Wide, 0, 1));)",
                      "context->SetTilingKey(GET_TPL_TILING_KEY(sizeof(half), mode, ));");
    const test::Reply reply = probe.davsim({"build", "ops/probe/op_host", "--hw", "ascend950pr"});
    INFO(reply.errors);
    CHECK(reply.status == 0);
}

TEST_CASE("a library's helper for reductions goes before the repository's of the same name") {
    const Probe probe("#include \"op_host/infershape_reduce_util.h\"", "");
    probe.write("common/inc/op_host/infershape_reduce_util.h", "#error the repository's");
    const test::Scratch library;
    library.write("include/op_common/op_host/infershape_reduce_util.h", "#error the library's");
    ::setenv("DAVSIM_LIBRARIES", library.dir().c_str(), 1);
    CHECK_THAT(probe.davsim({"build", "ops/probe/op_host"}).errors, ContainsSubstring("#error the library's"));
    ::unsetenv("DAVSIM_LIBRARIES");
}

TEST_CASE("the source that defines a class's operator is linked") {
    const Probe probe("struct Ratio { operator float() const; };", "raw.Append(uint32_t(float(Ratio())));",
                      "#include \"platform/platform_infos_def.h\"\n#include \"toolchain/slog.h\"");
    probe.write("common/a.cpp", "struct Other { operator float() const { return broken; } };");
    probe.write("common/b.cpp",
                "struct Ratio { operator float() const; };\nRatio::operator float() const { return 6; }");
    CHECK(probe.tiling(0).at("fields").at("(words)") == json{6});

    probe.write("common/b.cpp", "");
    probe.write("common/inc/ratio.h", "typedef struct Ratio { operator float() const; } ratio_t;");
    probe.write("common/src/ratio.cpp", "#include \"ratio.h\"\nratio_t::operator float() const { return 7; }");
    const std::string host = "ops/probe/op_host/probe.cpp";
    probe.write(host, replaced(read_file(host), "struct Ratio { operator float() const; };", "#include \"ratio.h\""));
    CHECK(probe.tiling(0).at("fields").at("(words)") == json{7});
}

TEST_CASE("host code has the toolkit's checks and queries, beside its own of the same names") {
    const Probe probe(
        R"(#define OPS_CHECK_NULL_WITH_CONTEXT(context, pointer) OP_CHECK_NULL_WITH_CONTEXT(context, pointer)
        #include "op_log.h"
        #define OP_CHECK_IF(condition) if (condition) return ge::GRAPH_FAILED
        #include "aclnn/aclnn_base.h"
        #include "graph/operator_reg.h"
        #include "lib/math/sin_tiling.h"
        #include "log/error_code.h"
        #include "op_host/tiling_base_util.h"
        #include "register/tuning_bank_key_registry.h"
        #include "utils/extern_math_util.h"
        namespace ge {
        REG_OP(Probe).OUTPUT(y, TensorType({DT_INT32})).REQUIRED_ATTR(mode, Int).OP_END_FACTORY_REG(Probe)
        }
        BEGIN_TUNING_TILING_DEF(Tuned)
            TUNING_TILING_DATA_FIELD_DEF(uint32_t, rows);
        END_TUNING_TILING_DEF
        DECLARE_SCHEMA(Tuned, FIELD(Tuned, rows));
        using namespace Ops::Base;
        static_assert(CeilAlign(5, 4) == 8 && CeilAlign(5, 0) == 0 && CeilAlign(INT32_MAX, 4) == INT32_MAX);
        static_assert(ge::GetSizeInBytes(3, ge::DT_FLOAT4_E2M1) == 2 && ge::GetSizeByDataType(ge::DT_STRING) == -1);)",
        R"(OPS_CHECK_NULL_WITH_CONTEXT(context, context->GetOutputDesc(mode == 1));
        if (mode == 2) {
            OP_LOGD("nothing but a name");
            OP_LOGE_FOR_INVALID_DTYPE(context, "y", ToString(ge::DT_HIFLOAT8), ge::GetFormatName(ge::FORMAT_MD));
            OP_LOGE_FOR_INVALID_TENSORNUMS_WITH_REASON(context, "y", 2, std::string("one is enough"));
            DlogRecord(OP, DLOG_ERROR, "%s is odd", "seven");
            REPORT_PREDEFINED_ERR_MSG("EZ0001", {"value"}, {"seven"});
            REPORT_PREDEFINED_ERR_MSG("EZ0002", {"value"}, {"nine"});
            return ge::GRAPH_FAILED;
        }
        fe::PlatformInfo chip;
        fe::OptionalInfo optional;
        fe::PlatformInfoManager::Instance().GetPlatformInfoWithOutSocVersion(chip, optional);
        uint8_t sum = 0;
        const uint32_t answers[] = {chip.soc_info.ai_core_cnt, GetAivCoreNum(context), GetUbSize(context),
            uint32_t(chip.ai_core_spec.l0_c_size), IsRegbaseSocVersion(context), uint32_t(EnsureNotScalar({})[0]),
            uint32_t(LastPow2(100)), CheckAxisBounds(2, -3), ge::AddOverflow(200, 56, sum)};
        raw.Append(answers);)");
    probe.write("ops/probe/op_host/fallback.cpp", "IMPL_OP(Probe).OpExecuteFunc(through_aclnn);");
    probe.write("ops/probe/op_host/shapes.cpp", "#include \"infershape_elewise_util.h\"");
    CHECK_THAT(probe.call(0).errors, ContainsSubstring("leave out shapes.cpp, which needs infershape_elewise_util.h"));
    CHECK(probe.tiling(0).at("fields").at("(words)") == json{24, 48, 192 * 1024, 128 * 1024, 0, 1, 64, 0, 1});
    CHECK_THAT(probe.call(1).errors, ContainsSubstring("context->GetOutputDesc(mode == 1) is null"));
    CHECK_THAT(probe.call(2).errors,
               ContainsSubstring("y has the wrong type: DT_HIFLOAT8. Expected: MD") &&
                   ContainsSubstring("y has the wrong number of tensors: 2. Reason: one is enough") &&
                   ContainsSubstring("seven is odd") && !ContainsSubstring("EZ0001") &&
                   ContainsSubstring("EZ0002: value = nine"));
}
