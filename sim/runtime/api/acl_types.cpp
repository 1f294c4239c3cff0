// ACL's data types: their sizes, and the host's conversions of half.
#include "acl/acl.h"
#include "davsim/float_bits.h"

float aclFloat16ToFloat(aclFloat16 value) { return davsim::half_bits_to_float(value); }

aclFloat16 aclFloatToFloat16(float value) { return davsim::float_to_half_bits(value); }

size_t aclDataTypeSize(aclDataType type) {
    switch (type) {
    case ACL_INT8:
    case ACL_UINT8:
    case ACL_HIFLOAT8:
    case ACL_FLOAT8_E5M2:
    case ACL_FLOAT8_E4M3FN:
    case ACL_FLOAT8_E8M0:
    case ACL_BOOL: return 1;
    case ACL_FLOAT16:
    case ACL_BF16:
    case ACL_INT16:
    case ACL_UINT16: return 2;
    case ACL_FLOAT:
    case ACL_INT32:
    case ACL_COMPLEX32:
    case ACL_UINT32: return 4;
    case ACL_DOUBLE:
    case ACL_INT64:
    case ACL_COMPLEX64:
    case ACL_UINT64: return 8;
    case ACL_COMPLEX128: return 16;
    default: return 0;
    }
}
