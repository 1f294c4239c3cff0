// These list the template arguments for which the vendor's build compiles an operator's kernel. Here the launch names
// its arguments itself, as in `kernel<10, true><<<...>>>`, so the lists and all that is in them go unread.
#pragma once

#define ASCENDC_TPL_ARGS_DECL(...)
#define ASCENDC_TPL_SEL(...)
