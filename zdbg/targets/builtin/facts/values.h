/* Values and objects. */

typedef struct _zval_struct {
    zend_value value;
    union {
        struct {
            zend_uchar type;
            zend_uchar type_flags;
            zend_uchar const_flags;
            zend_uchar reserved;
        } v;
        uint32_t type_info;
    } u1;
    union {
        uint32_t var_flags;
        uint32_t next;
        uint32_t cache_slot;
        uint32_t lineno;
        uint32_t num_args;
        uint32_t fe_pos;
        uint32_t fe_iter_idx;
    } u2;
} zval;

typedef union _zend_value {
    zend_long lval;
    double dval;
    zend_refcounted *counted;
    zend_string *str;
    zend_array *arr;
    zend_object *obj;
    zend_resource *res;
    zend_reference *ref;
    zend_ast_ref *ast;
    zval *zv;
    void *ptr;
    zend_class_entry *ce;
    zend_function *func;
    struct {
        uint32_t w1;
        uint32_t w2;
    } ww;
} zend_value;

typedef struct _zend_refcounted {
    zend_refcounted_h gc;
} zend_refcounted;

typedef struct _zend_string {
    zend_refcounted_h gc;
    zend_ulong h;
    size_t len;
    char val[1];
} zend_string;

typedef struct _Bucket {
    zval val;
    zend_ulong h;
    zend_string *key;
} Bucket;

typedef struct _zend_array {
    zend_refcounted_h gc;
    union {
        struct {
            zend_uchar flags;
            zend_uchar nApplyCount;
            zend_uchar nIteratorsCount;
            zend_uchar reserve;
        } v;
        uint32_t flags;
    } u;
    uint32_t nTableMask;
    Bucket *arData;
    uint32_t nNumUsed;
    uint32_t nNumOfElements;
    uint32_t nTableSize;
    uint32_t nInternalPointer;
    zend_long nNextFreeElement;
    dtor_func_t pDestructor;
} HashTable;

typedef struct _zend_object {
    zend_refcounted_h gc;
    uint32_t handle;
    zend_class_entry *ce;
    const zend_object_handlers *handlers;
    HashTable *properties;
    zval properties_table[1];
} zend_object;

typedef struct _zend_resource {
    zend_refcounted_h gc;
    int handle;
    int type;
    void *ptr;
} zend_resource;

typedef struct _zend_reference {
    zend_refcounted_h gc;
    zval val;
} zend_reference;

typedef struct _zend_object_handlers {
    int offset;
    zend_object_free_obj_t free_obj;
    zend_object_dtor_obj_t dtor_obj;
    zend_object_clone_obj_t clone_obj;
    zend_object_read_property_t read_property;
    zend_object_write_property_t write_property;
    zend_object_read_dimension_t read_dimension;
    zend_object_write_dimension_t write_dimension;
    zend_object_get_property_ptr_ptr_t get_property_ptr_ptr;
    zend_object_get_t get;
    zend_object_set_t set;
    zend_object_has_property_t has_property;
    zend_object_unset_property_t unset_property;
    zend_object_has_dimension_t has_dimension;
    zend_object_unset_dimension_t unset_dimension;
    zend_object_get_properties_t get_properties;
    zend_object_get_method_t get_method;
    zend_object_call_method_t call_method;
    zend_object_get_constructor_t get_constructor;
    zend_object_get_class_name_t get_class_name;
    zend_object_compare_t compare_objects;
    zend_object_cast_t cast_object;
    zend_object_count_elements_t count_elements;
    zend_object_get_debug_info_t get_debug_info;
    zend_object_get_closure_t get_closure;
    zend_object_get_gc_t get_gc;
    zend_object_do_operation_t do_operation;
    zend_object_compare_zvals_t compare;
} zend_object_handlers;

typedef struct _zend_closure {
    zend_object std;
    zend_function func;
    zval this_ptr;
    zend_class_entry *called_scope;
    void (*orig_internal_handler)(zend_execute_data *, zval *);
} zend_closure;

typedef struct _zend_generator {
    zend_object std;
    zend_object_iterator *iterator;
    zend_execute_data *execute_data;
    zend_vm_stack stack;
    zval value;
    zval key;
    zval retval;
    zval *send_target;
    zend_long largest_used_integer_key;
    zval values;
    zend_generator_node node;
    zend_execute_data execute_fake;
    zend_uchar flags;
} zend_generator;

typedef struct _zend_refcounted_h {
    uint32_t refcount;
    union {
        struct {
            zend_uchar type;
            zend_uchar flags;
            uint16_t gc_info;
        } v;
        uint32_t type_info;
    } u;
} zend_refcounted_h;

typedef struct _zend_ast_ref {
    zend_refcounted_h gc;
    zend_ast *ast;
} zend_ast_ref;

typedef struct _zend_generator_node {
    zend_generator *parent;
    uint32_t children;
    union {
        HashTable ht;
        struct {
            zend_generator *leaf;
            zend_generator *child;
        } array[4];
    } child;
    union {
        zend_generator *leaf;
        zend_generator *root;
    } ptr;
} zend_generator_node;

typedef struct _zend_object_iterator {
    zend_object std;
    zval data;
    zend_object_iterator_funcs *funcs;
    zend_ulong index;
} zend_object_iterator;

typedef struct _zend_object_iterator_funcs {
    void (*dtor)(zend_object_iterator *);
    int (*valid)(zend_object_iterator *);
    zval *(*get_current_data)(zend_object_iterator *);
    void (*get_current_key)(zend_object_iterator *, zval *);
    void (*move_forward)(zend_object_iterator *);
    void (*rewind)(zend_object_iterator *);
    void (*invalidate_current)(zend_object_iterator *);
} zend_object_iterator_funcs;
