#include <algorithm>
#include <bitset>
#include <random>

#include "kernel_operator.h"
#include "support/catch.h"
#include "support/test_device.h"

using namespace AscendC;

TEST_CASE("the bit counts agree with the digits of the number") {
    std::mt19937_64 random(3);
    for (int round = 0; round < 500; ++round) {
        const uint64_t bits = round < 2 ? 0 : random() >> random() % 64 << random() % 32;
        const uint64_t value = round % 2 == 0 ? bits : ~bits;
        const std::string digits = std::bitset<64>(value).to_string();
        const auto from_low_end = [](size_t at) { return at == std::string::npos ? -1 : 63 - static_cast<int>(at); };
        REQUIRE(GetBitCount<0>(value) == std::ranges::count(digits, '0'));
        REQUIRE(GetSFFValue<1>(value) == from_low_end(digits.rfind('1')));
        REQUIRE(GetSFFValue<0>(value) == from_low_end(digits.rfind('0')));
        REQUIRE(CountLeadingZero(value) == 63 - from_low_end(digits.find('1')));
        const size_t change = digits.find_first_not_of(digits[0]);
        REQUIRE(CountBitsCntSameAsSignBit(value) == (change == std::string::npos ? -1 : static_cast<int>(change) - 1));
    }
}

TEST_CASE("a list gives each tensor's shape and data, whatever their ranks") {
    davsim::test::TestDevice device;
    const auto list = device.upload(std::vector<uint64_t>{48, 1, 7, 2 | uint64_t{1} << 32, 3, 5, 0x100, 0x200});
    device.run([&] {
        const ListTensorDesc tensors(list.data());
        uint64_t shape[2] = {};
        TensorDesc<float> second;
        second.SetShapeAddr(shape);
        tensors.GetDesc(second, 1);
        CHECK(tensors.GetSize() == 2);
        CHECK(tensors.GetDataPtr<float>(0) == reinterpret_cast<float*>(0x100));
        CHECK(second.GetDataPtr() == reinterpret_cast<float*>(0x200));
        CHECK(second.GetIndex() == 1);
        CHECK(second.GetDataObj().GetSize() == 15);
    });
    CHECK(device.summary().empty());
}
