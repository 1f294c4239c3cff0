#include "compiler/compile/library_headers.h"

#include <cstdlib>

#include "support/catch.h"
#include "support/scratch.h"

using namespace davsim;

TEST_CASE("an include directory is a library's unless it is in the sources' own tree") {
    const test::Scratch scratch;
    std::filesystem::create_directories(scratch.dir() / "app/checkout/.git");
    std::filesystem::create_directory_symlink("app", scratch.dir() / "link");
    const auto is_library = [&](const std::string& source, const std::string& dir) {
        const compile::BuildOptions options{.sources = {scratch.dir() / source}, .include_dirs = {scratch.dir() / dir}};
        return !compile::library_headers_among({scratch.dir() / dir / "some/header.h"}, options).empty();
    };
    for (const char* dir :
         {"app", "app/", "app/include", "app/util/inc", "link/include", "include", ".", "app/x/../y"}) {
        CAPTURE(dir);
        CHECK(!is_library("app/k.cpp", dir));
    }
    for (const char* dir : {"lib", "lib/include", "application", "app/third_party/lib", "app/checkout/include"}) {
        CAPTURE(dir);
        CHECK(is_library("app/k.cpp", dir));
    }
    CHECK(!is_library("app/src/kernels/k.cpp", "app/include"));
    CHECK(!is_library("app/checkout/k.cpp", "app/checkout/include"));
    CHECK(is_library("lib/examples/first/k.cpp", "lib/include"));
}

TEST_CASE("the folders of DAVSIM_LIBRARIES are libraries, unless they hold the sources") {
    const test::Scratch scratch;
    const std::string own = scratch.dir() / "app/own.h";
    const std::string theirs = scratch.dir() / "base/include/rule.h";
    const compile::BuildOptions options{.sources = {scratch.dir() / "app/k.cpp"}};
    CHECK(compile::library_headers_among({own, theirs}, options).empty());
    ::setenv("DAVSIM_LIBRARIES", ((scratch.dir() / "base::").string() + (scratch.dir() / "app").string()).c_str(), 1);
    const std::vector<std::string> headers = compile::library_headers_among({own, theirs}, options);
    ::unsetenv("DAVSIM_LIBRARIES");
    CHECK(headers == std::vector{theirs});
}
