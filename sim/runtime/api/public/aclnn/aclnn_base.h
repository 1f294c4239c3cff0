// The names of aclnn's types, which some tiling code includes. davsim launches an operator itself, and has no aclnn.
#pragma once

#include "acl/acl_base.h"

using aclnnStatus = int32_t;
struct aclOpExecutor;
struct aclTensor;
struct aclTensorList;
struct aclScalar;
struct aclScalarList;
struct aclIntArray;
struct aclFloatArray;
struct aclBoolArray;
