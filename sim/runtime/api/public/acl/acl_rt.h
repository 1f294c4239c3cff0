// One of the vendor's other names for a part of ACL.
#pragma once

#include "acl/acl.h"
