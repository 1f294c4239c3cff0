// The tables list the profiler's columns as it spells them. For each core and block, `UnitCells` works out every figure
// that davsim has and files it under its column's name. A row is then a look-up for each column, and a column with no
// figure reads NA. docs/profilers.md defines the figures.
#include "tools/report/msprof.h"

#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/core.h>

#include "common/base/units.h"
#include "common/results/counters.h"
#include "tools/report/csv.h"
#include "tools/report/labels.h"
#include "tools/report/style.h"

namespace davsim::report {
namespace {

using results::UnitCounters;

struct ProfilerTable {
    std::string_view file;
    std::string_view columns; ///< After block_id and sub_block_id
};

constexpr std::string_view basic_info_file = "OpBasicInfo.csv";
constexpr ProfilerTable profiler_tables[] = {
    {"PipeUtilization.csv",
     "aic_time(us),aic_total_cycles,aic_cube_time(us),aic_cube_ratio,aic_mte1_time(us),aic_mte1_ratio,"
     "aic_mte2_time(us),aic_mte2_ratio,aic_mte3_time(us),aic_mte3_ratio,aic_mte3_active_bw(GB/s),"
     "aic_fixpipe_time(us),aic_fixpipe_ratio,aic_fixpipe_active_bw(GB/s),aic_icache_miss_rate,aic_scalar_time(us),"
     "aic_scalar_ratio,aic_scalar_single_time(us),aic_scalar_dual_time(us),aic_scalar_mte1_stall_time(us),"
     "aic_scalar_mte2_stall_time(us),aic_scalar_mte3_stall_time(us),aic_scalar_cube_stall_time(us),"
     "aic_scalar_wait_ib_time(us),aic_scalar_wait_time(us),aiv_time(us),aiv_total_cycles,aiv_vec_time(us),"
     "aiv_vec_ratio,aiv_mte2_time(us),aiv_mte2_ratio,aiv_mte2_active_bw(GB/s),aiv_mte3_time(us),aiv_mte3_ratio,"
     "aiv_mte3_active_bw(GB/s),aiv_icache_miss_rate,aiv_scalar_time(us),aiv_scalar_ratio,aiv_scalar_single_time(us),"
     "aiv_scalar_dual_time(us),aiv_scalar_mte2_stall_time(us),aiv_scalar_mte3_stall_time(us),"
     "aiv_scalar_stall_by_ub_time(us),aiv_scalar_vector_stall_time(us),aiv_scalar_wait_ib_time(us),"
     "aiv_scalar_wait_time(us),"},
    {"ArithmeticUtilization.csv",
     "aic_time(us),aic_total_cycles,aic_cube_ratio,aic_cube_fp16_ratio,aic_cube_int8_ratio,aic_cube_fops,"
     "aic_cube_total_instr_number,aic_cube_fp_instr_number,aic_cube_int_instr_number,aiv_time(us),aiv_total_cycles,"
     "aiv_vec_ratio,aiv_vec_fp32_ratio,aiv_vec_fp16_ratio,aiv_vec_int32_ratio,aiv_vec_int16_ratio,aiv_vec_misc_ratio,"
     "aiv_vec_fops,"},
    {"Memory.csv",
     "aic_time(us),aic_total_cycles,aic_l1_read_bw(GB/s),aic_l1_write_bw(GB/s),aic_main_mem_read_bw(GB/s),"
     "aic_main_mem_write_bw(GB/s),aic_mte1_instructions,aic_mte1_ratio,aic_mte2_instructions,aic_mte2_ratio,"
     "aic_mte3_instructions,aic_mte3_ratio,aiv_time(us),aiv_total_cycles,aiv_ub_to_gm_bw(GB/s),aiv_gm_to_ub_bw(GB/s),"
     "aiv_main_mem_read_bw(GB/s),aiv_main_mem_write_bw(GB/s),aiv_mte2_instructions,aiv_mte2_ratio,"
     "aiv_mte3_instructions,aiv_mte3_ratio,read_main_memory_datas(KB),write_main_memory_datas(KB),GM_to_L1_datas(KB),"
     "GM_to_L1_bw_usage_rate(%),L1_to_GM_datas(KB)(estimate),L1_to_GM_bw_usage_rate(%)(estimate),L0C_to_L1_datas(KB),"
     "L0C_to_L1_bw_usage_rate(%),L0C_to_GM_datas(KB),L0C_to_GM_bw_usage_rate(%),GM_to_UB_datas(KB),"
     "GM_to_UB_bw_usage_rate(%),UB_to_GM_datas(KB),UB_to_GM_bw_usage_rate(%),"},
    {"MemoryL0.csv",
     "aic_time(us),aic_total_cycles,aic_l0a_read_bw(GB/s),aic_l0a_write_bw(GB/s),aic_l0b_read_bw(GB/s),"
     "aic_l0b_write_bw(GB/s),aic_l0c_read_bw_cube(GB/s),aic_l0c_write_bw_cube(GB/s),aiv_time(us),aiv_total_cycles,"},
    {"MemoryUB.csv", "aic_time(us),aic_total_cycles,aiv_time(us),aiv_total_cycles,aiv_ub_read_bw_vector(GB/s),"
                     "aiv_ub_write_bw_vector(GB/s),aiv_ub_read_bw_scalar(GB/s),aiv_ub_write_bw_scalar(GB/s),"},
    {"L2Cache.csv",
     "aic_time(us),aic_total_cycles,aic_write_cache_hit,aic_write_cache_miss_allocate,aic_r0_read_cache_hit,"
     "aic_r0_read_cache_miss_allocate,aic_r1_read_cache_hit,aic_r1_read_cache_miss_allocate,aic_write_hit_rate(%),"
     "aic_read_hit_rate(%),aic_total_hit_rate(%),aiv_time(us),aiv_total_cycles,aiv_write_cache_hit,"
     "aiv_write_cache_miss_allocate,aiv_r0_read_cache_hit,aiv_r0_read_cache_miss_allocate,aiv_r1_read_cache_hit,"
     "aiv_r1_read_cache_miss_allocate,aiv_write_hit_rate(%),aiv_read_hit_rate(%),aiv_total_hit_rate(%),"},
    {"ResourceConflictRatio.csv",
     "aic_time(us),aic_total_cycles,aic_cube_wait_ratio,aic_mte1_wait_ratio,aic_mte2_wait_ratio,aic_mte3_wait_ratio,"
     "aiv_time(us),aiv_total_cycles,aiv_vec_total_cflt_ratio,aiv_vec_bankgroup_cflt_ratio,aiv_vec_bank_cflt_ratio,"
     "aiv_vec_resc_cflt_ratio,aiv_vec_mte_cflt_ratio,aiv_vec_wait_ratio,aiv_mte2_wait_ratio,aiv_mte3_wait_ratio,"},
};

/// The cells of one unit in all tables, by their columns' names without `aic_` or `aiv_`.
class UnitCells {
public:
    UnitCells(const results::LaunchFigures& launch, const UnitCounters& unit)
        : unit_(unit), counters_(*launch.counters),
          // The profiler divides bytes by the core's own time, but in a mixed kernel by the whole launch's.
          span_cycles_(launch.cube_cores && launch.vector_cores ? launch.time_us / 1e6 * counters_.clock_hz
                                                                : unit.cycles) {
        set_time("time(us)", unit.cycles);
        set_count("total_cycles", std::llround(unit.cycles));
        set_pipes();
        set_arithmetic();
        set_memories();
        set_paths();
        set_l2();
    }

    /// A column of the other kind of core keeps its prefix, and so finds no cell. A unified core is a Cube core, except
    /// in the columns of its Vector unit and UB.
    std::string_view operator[](std::string_view column) const {
        const bool is_vector_side = counters_.is_unified && (column.find("_vec") != std::string_view::npos ||
                                                             column.find("_ub_") != std::string_view::npos);
        const std::string prefix = key_of(is_vector_side ? CoreKind::Vector : unit_.core) + "_";
        const auto cell = cells_.find(column.substr(column.starts_with(prefix) ? prefix.size() : 0));
        return cell == cells_.end() ? std::string_view("NA") : cell->second;
    }

private:
    void set(const std::string& name, double value) { cells_[name] = fmt::format("{:.6f}", value); }
    void set_count(const std::string& name, uint64_t count) { cells_[name] = std::to_string(count); }
    void set_time(const std::string& name, double cycles) { set(name, cycles / counters_.clock_hz * 1e6); }
    void set_ratio(const std::string& name, double cycles) { set(name, cycles > 0 ? cycles / unit_.cycles : 0); }
    void set_kilobytes(const std::string& name, uint64_t bytes) { set(name, static_cast<double>(bytes) / KiB); }
    /// The profiler's GB is 2^30 bytes.
    void set_rate(const std::string& name, uint64_t bytes, double cycles) {
        set(name + "(GB/s)", cycles > 0 ? static_cast<double>(bytes) / GiB * counters_.clock_hz / cycles : 0);
    }
    void set_bandwidth(const std::string& name, uint64_t bytes) { set_rate(name, bytes, span_cycles_); }
    void set_hit_rate(const std::string& name, uint64_t hits, uint64_t misses) {
        if (hits + misses != 0) {
            set(name + "_hit_rate(%)", 100 * static_cast<double>(hits) / static_cast<double>(hits + misses));
        }
    }

    void set_pipes() {
        for (size_t index = 0; index < pipe_count; ++index) {
            const results::PipeCounters& pipe = unit_.pipes[index];
            const std::string key = key_of(static_cast<Pipe>(index));
            const std::string name = key == "vector" ? "vec" : key;
            set_time(name + "_time(us)", pipe.busy_cycles);
            set_ratio(name + "_ratio", pipe.busy_cycles);
            set_ratio(name + "_wait_ratio", pipe.waiting_cycles);
            set_rate(name + "_active_bw", pipe.bytes, pipe.busy_cycles);
            set_count(name + "_instructions", pipe.instructions);
            set_time("scalar_" + key + "_stall_time(us)", pipe.queue_full_cycles);
        }
        set_time("scalar_wait_time(us)", unit_.pipes[index_of(Pipe::Scalar)].waiting_cycles);
        set_ratio("vec_total_cflt_ratio", unit_.bank_conflict_cycles);
    }

    void set_arithmetic() {
        using enum results::Arithmetic;
        for (const auto& [name, computed] : {std::pair("cube", &unit_.cube), {"vec", &unit_.vector}}) {
            for (const auto& [type, label] :
                 {std::pair(Float32, "fp32"), {Float16, "fp16"}, {Int32, "int32"}, {Int16, "int16"}, {Int8, "int8"}}) {
                set_ratio(fmt::format("{}_{}_ratio", name, label), computed->by_type[index_of(type)].cycles);
            }
            set_count(fmt::format("{}_fops", name), computed->flops);
        }
        const auto& vector = unit_.vector.by_type;
        set_ratio("vec_misc_ratio", vector[index_of(Int8)].cycles + vector[index_of(Other)].cycles);
        const auto& cube = unit_.cube.by_type;
        const uint64_t all = unit_.pipes[index_of(Pipe::Cube)].instructions;
        const uint64_t floating = cube[index_of(Float32)].instructions + cube[index_of(Float16)].instructions;
        set_count("cube_total_instr_number", all);
        set_count("cube_fp_instr_number", floating);
        set_count("cube_int_instr_number", all - std::min(all, floating));
    }

    /// The bytes that transfers took out of a memory and put into it, on all paths.
    results::ReadsAndWrites moved(Memory memory) const {
        results::ReadsAndWrites bytes;
        for (size_t other = 0; other < memory_count; ++other) {
            bytes.read += unit_.path_bytes[index_of(memory)][other];
            bytes.written += unit_.path_bytes[other][index_of(memory)];
        }
        return bytes;
    }

    void set_memories() {
        using enum Memory;
        const auto set_both = [&](std::string_view memory, std::string_view user, results::ReadsAndWrites bytes) {
            set_bandwidth(fmt::format("{}_read_bw{}", memory, user), bytes.read);
            set_bandwidth(fmt::format("{}_write_bw{}", memory, user), bytes.written);
        };
        const auto operands = [&](Memory memory) { return unit_.operand_bytes[index_of(memory)]; };
        set_both("main_mem", "", moved(Global));
        set_both("l1", "", moved(L1));
        set_both("l0a", "", {operands(L0A).read, moved(L0A).written});
        set_both("l0b", "", {operands(L0B).read, moved(L0B).written});
        set_both("l0c", "_cube", operands(L0C));
        set_both("ub", "_vector", operands(Ub));
        set_both("ub", "_scalar", unit_.scalar_ub_bytes);
        set_kilobytes("read_main_memory_datas(KB)", moved(Global).read);
        set_kilobytes("write_main_memory_datas(KB)", moved(Global).written);
    }

    void set_paths() {
        using enum Memory;
        for (const auto& [from, to] :
             {std::pair(Global, L1), {L1, Global}, {L0C, L1}, {L0C, Global}, {Global, Ub}, {Ub, Global}}) {
            if (!counters_.is_unified && (from == Ub || to == Ub) != (unit_.core == CoreKind::Vector)) {
                continue;
            }
            const uint64_t bytes = unit_.path_bytes[index_of(from)][index_of(to)];
            const double peak_bytes = span_cycles_ * counters_.path_bytes_per_cycle[index_of(from)][index_of(to)];
            const std::string path = label_of(from) + "_to_" + label_of(to);
            const std::string_view suffix = from == L1 ? "(estimate)" : "";
            set_bandwidth(lower_case(path) + "_bw", bytes);
            set_kilobytes(fmt::format("{}_datas(KB){}", path, suffix), bytes);
            set(fmt::format("{}_bw_usage_rate(%){}", path, suffix),
                bytes == 0 ? 0 : std::min(100.0, 100 * static_cast<double>(bytes) / peak_bytes));
        }
    }

    void set_l2() {
        const results::ReadsAndWrites& hits = unit_.l2_hits;
        const results::ReadsAndWrites& misses = unit_.l2_misses;
        set_count("write_cache_hit", hits.written);
        set_count("write_cache_miss_allocate", misses.written);
        // The chip has two read channels, and the model one. Users' scripts add the two columns.
        set_count("r0_read_cache_hit", hits.read);
        set_count("r0_read_cache_miss_allocate", misses.read);
        set_count("r1_read_cache_hit", 0);
        set_count("r1_read_cache_miss_allocate", 0);
        set_hit_rate("write", hits.written, misses.written);
        set_hit_rate("read", hits.read, misses.read);
        set_hit_rate("total", hits.read + hits.written, misses.read + misses.written);
    }

    const UnitCounters& unit_;
    const results::Counters& counters_;
    double span_cycles_;
    std::map<std::string, std::string, std::less<>> cells_;
};

std::string basic_info_row(const results::LaunchFigures& launch) {
    const bool is_mixed = launch.cube_cores && launch.vector_cores;
    const auto vector_units = std::ranges::count(launch.counters->units, CoreKind::Vector, &UnitCounters::core);
    return fmt::format("{0},{1},{2:.6f},{3},{4},0,NA,{5:.0f},{5:.0f},\n", csv_cell(printable(launch.kernel)),
                       is_mixed            ? "mix"
                       : launch.cube_cores ? "cube"
                                           : "vector",
                       launch.time_us, launch.blocks, is_mixed ? std::to_string(vector_units) : "NA",
                       launch.counters->clock_hz / 1e6);
}

} // namespace

std::vector<CsvFile> msprof_files() {
    std::vector<CsvFile> files;
    for (const auto& [file, columns] : profiler_tables) {
        files.push_back({std::string(file), fmt::format("block_id,sub_block_id,{}\n", columns)});
    }
    files.push_back(
        {std::string(basic_info_file),
         "Op Name,Op Type,Task Duration(us),Block Dim,Mix Block Dim,Device Id,Pid,Current Freq,Rated Freq,\n"});
    return files;
}

std::vector<CsvFile> msprof_files(const results::LaunchFigures& launch) {
    std::vector<CsvFile> files = msprof_files();
    files.back().text += basic_info_row(launch);
    for (const UnitCounters& unit : launch.counters->units) {
        const UnitCells cells(launch, unit);
        for (size_t table = 0; table < std::size(profiler_tables); ++table) {
            std::string& text = files[table].text;
            text += fmt::format("{},{}{},", unit.block, lower_case(name_of(unit.core)), unit.sub_block);
            std::string_view columns = profiler_tables[table].columns;
            for (size_t comma = 0; (comma = columns.find(',')) != std::string_view::npos;
                 columns.remove_prefix(comma + 1)) {
                text.append(cells[columns.substr(0, comma)]) += ',';
            }
            text += '\n';
        }
    }
    return files;
}

} // namespace davsim::report
