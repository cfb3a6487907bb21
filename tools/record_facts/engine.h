/* What is recorded: the engine's public headers, and the structs that it keeps in its C files. */

#include "php.h"
#include "SAPI.h"
#include "php_main.h"
#include "zend_closures.h"
#include "zend_exceptions.h"
#include "zend_extensions.h"
#include "zend_generators.h"
#include "zend_inheritance.h"
#include "zend_ini.h"
#include "zend_interfaces.h"
#include "zend_smart_str.h"
#include "zend_vm.h"
#include "zend_weakrefs.h"
#include "ext/standard/php_array.h"
#include "ext/standard/php_string.h"
#include "ext/standard/php_var.h"
#if PHP_VERSION_ID >= 80000
#include "zend_attributes.h"
#endif
#if PHP_VERSION_ID >= 80100
#include "zend_enum.h"
#include "zend_fibers.h"
#endif

/* No header vouches for these, so tests/targets/native/test_c_view.py reads each in a running PHP. */

typedef struct _zend_closure {
    zend_object std;
    zend_function func;
    zval this_ptr;
    zend_class_entry *called_scope;
    zif_handler orig_internal_handler;
} zend_closure;

typedef struct _zend_weakref {
    zend_object *referent;
    zend_object std;
} zend_weakref;

#if PHP_VERSION_ID >= 80000
typedef struct _zend_weakmap {
    HashTable ht;
    zend_object std;
} zend_weakmap;
#endif

typedef struct _gc_root_buffer {
    zend_refcounted *ref;
} gc_root_buffer;

typedef struct _zend_gc_globals {
    gc_root_buffer *buf;
    zend_bool gc_enabled, gc_active, gc_protected, gc_full;
    uint32_t unused, first_unused, gc_threshold, buf_size, num_roots, gc_runs, collected;
#if PHP_VERSION_ID >= 80300
    zend_hrtime_t activated_at, collector_time, dtor_time, free_time;
#endif
#if PHP_VERSION_ID >= 80400
    uint32_t dtor_idx, dtor_end;
    zend_fiber *dtor_fiber;
    bool dtor_fiber_running;
#endif
} zend_gc_globals;

extern zend_gc_globals gc_globals;

#define GC_G(v) (gc_globals.v)
#define GC_ADDRESS 0xfffff
#define GC_COLOR 0x300000
#define GC_BLACK 0
#define GC_WHITE 0x100000
#define GC_GREY 0x200000
#define GC_PURPLE 0x300000
