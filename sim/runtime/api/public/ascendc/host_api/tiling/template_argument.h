// The template arguments for which an operator's kernel may be compiled. Its tiling function chooses them, and they
// make up its key. In a kernel's build the lists go unread, since the launch names the arguments.
#pragma once

#include "graph/c_types.h"

#define ASCENDC_TPL_1_BW 1
#define ASCENDC_TPL_2_BW 2
#define ASCENDC_TPL_4_BW 4
#define ASCENDC_TPL_8_BW 8

#define ASCENDC_TPL_UI_RANGE 0
#define ASCENDC_TPL_UI_LIST 1
#define ASCENDC_TPL_UI_MIX 2

// In the order of KernelMetaType.
#define ASCENDC_TPL_AIV_ONLY 0
#define ASCENDC_TPL_AIC_ONLY 1
#define ASCENDC_TPL_MIX_AIV_1_0 2
#define ASCENDC_TPL_MIX_AIC_1_0 3
#define ASCENDC_TPL_MIX_AIC_1_1 4
#define ASCENDC_TPL_MIX_AIC_1_2 5

#if defined(DAVSIM_KEEP_TEMPLATE_LISTS)
// davsim reads them from the preprocessed text, to compile a template that nothing launches.
#elif !defined(DAVSIM_OPERATOR_HOST)

#define ASCENDC_TPL_ARGS_DECL(...)
#define ASCENDC_TPL_SEL(...)

#else

#include "davsim/template_keys.h"

#define DAVSIM_TPL(kind, name, bits, ...)                                                                              \
    ::davsim::operators::TemplateParameter {                                                                           \
        ::davsim::operators::TemplateParameter::kind, name, bits, { __VA_ARGS__ }                                      \
    }

#define ASCENDC_TPL_INPUT(index) ::davsim::operators::any_template_value
#define ASCENDC_TPL_OUTPUT(index) ::davsim::operators::any_template_value

#define ASCENDC_TPL_DTYPE_DECL(name, ...) DAVSIM_TPL(Number, #name, 8, __VA_ARGS__)
#define ASCENDC_TPL_FORMAT_DECL(name, ...) DAVSIM_TPL(Number, #name, 8, __VA_ARGS__)
#define ASCENDC_TPL_DATATYPE_DECL(name, ...) DAVSIM_TPL(Type, #name, 8, __VA_ARGS__)
#define ASCENDC_TPL_BOOL_DECL(name, ...) DAVSIM_TPL(Number, #name, 1, __VA_ARGS__)
#define ASCENDC_TPL_UINT_DECL(name, bits, ...) DAVSIM_TPL(Listed, #name, bits, __VA_ARGS__)
#define ASCENDC_TPL_KERNEL_TYPE_DECL(name, ...) DAVSIM_TPL(KernelType, #name, 8, __VA_ARGS__)

#define ASCENDC_TPL_DTYPE_SEL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_FORMAT_SEL ASCENDC_TPL_FORMAT_DECL
#define ASCENDC_TPL_DATATYPE_SEL ASCENDC_TPL_DATATYPE_DECL
#define ASCENDC_TPL_BOOL_SEL ASCENDC_TPL_BOOL_DECL
#define ASCENDC_TPL_UINT_SEL(name, ...) DAVSIM_TPL(Listed, #name, 0, __VA_ARGS__)
#define ASCENDC_TPL_SHARED_KERNEL_TYPE_SEL ASCENDC_TPL_KERNEL_TYPE_DECL
// These are no arguments, and have no name.
#define ASCENDC_TPL_KERNEL_TYPE_SEL(...) DAVSIM_TPL(KernelType, "", 0, __VA_ARGS__)
#define ASCENDC_TPL_DETERMINISTIC_SEL(...) DAVSIM_TPL(Number, "", 0, __VA_ARGS__)
#define ASCENDC_TPL_TILING_STRUCT_SEL(...) DAVSIM_TPL(Number, "", 0, 0)

#define ASCENDC_TPL_ARGS_DECL(op, ...)                                                                                 \
    static const auto davsim_declared = ::davsim::operators::note_parameters({__VA_ARGS__})
#define ASCENDC_TPL_ARGS_SEL(...)                                                                                      \
    ::davsim::operators::TemplateParameters { __VA_ARGS__ }
#define ASCENDC_TPL_SEL(...) static const auto davsim_selections = ::davsim::operators::selections_of({__VA_ARGS__})

// In braces, the arguments may end in a comma, as those from other macros do.
#define GET_TPL_TILING_KEY(...) ::davsim::operators::template_key_of(davsim_declared, davsim_selections, {__VA_ARGS__})
#define ASCENDC_TPL_SEL_PARAM(context, ...) (context)->SetTilingKey(GET_TPL_TILING_KEY(__VA_ARGS__))

#endif
