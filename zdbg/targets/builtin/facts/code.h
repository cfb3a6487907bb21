/* Oplines, functions, frames, classes and syntax trees. */

typedef int (*opcode_handler_t)(zend_execute_data *);

typedef struct _zend_op {
    const void *handler;
    znode_op op1;
    znode_op op2;
    znode_op result;
    uint32_t extended_value;
    uint32_t lineno;
    zend_uchar opcode;
    zend_uchar op1_type;
    zend_uchar op2_type;
    zend_uchar result_type;
} zend_op;

typedef union _znode_op {
    uint32_t constant;
    uint32_t var;
    uint32_t num;
    uint32_t opline_num;
    uint32_t jmp_offset;
} znode_op;

typedef struct _zend_op_array {
    zend_uchar type;
    zend_uchar arg_flags[3];
    uint32_t fn_flags;
    zend_string *function_name;
    zend_class_entry *scope;
    zend_function *prototype;
    uint32_t num_args;
    uint32_t required_num_args;
    zend_arg_info *arg_info;
    uint32_t *refcount;
    uint32_t this_var;
    uint32_t last;
    zend_op *opcodes;
    int last_var;
    uint32_t T;
    zend_string **vars;
    int last_brk_cont;
    int last_try_catch;
    zend_brk_cont_element *brk_cont_array;
    zend_try_catch_element *try_catch_array;
    HashTable *static_variables;
    zend_string *filename;
    uint32_t line_start;
    uint32_t line_end;
    zend_string *doc_comment;
    uint32_t early_binding;
    int last_literal;
    zval *literals;
    int cache_size;
    void **run_time_cache;
    void *reserved[4];
} zend_op_array;

typedef struct _zend_internal_function {
    zend_uchar type;
    zend_uchar arg_flags[3];
    uint32_t fn_flags;
    zend_string *function_name;
    zend_class_entry *scope;
    zend_function *prototype;
    uint32_t num_args;
    uint32_t required_num_args;
    zend_internal_arg_info *arg_info;
    void (*handler)(zend_execute_data *, zval *);
    struct _zend_module_entry *module;
    void *reserved[4];
} zend_internal_function;

typedef union _zend_function {
    zend_uchar type;
    struct {
        zend_uchar type;
        zend_uchar arg_flags[3];
        uint32_t fn_flags;
        zend_string *function_name;
        zend_class_entry *scope;
        union _zend_function *prototype;
        uint32_t num_args;
        uint32_t required_num_args;
        zend_arg_info *arg_info;
    } common;
    zend_op_array op_array;
    zend_internal_function internal_function;
} zend_function;

typedef struct _zend_arg_info {
    zend_string *name;
    zend_string *class_name;
    zend_uchar type_hint;
    zend_uchar pass_by_reference;
    zend_bool allow_null;
    zend_bool is_variadic;
} zend_arg_info;

typedef struct _zend_brk_cont_element {
    int start;
    int cont;
    int brk;
    int parent;
} zend_brk_cont_element;

typedef struct _zend_try_catch_element {
    uint32_t try_op;
    uint32_t catch_op;
    uint32_t finally_op;
    uint32_t finally_end;
} zend_try_catch_element;

typedef struct _zend_execute_data {
    const zend_op *opline;
    zend_execute_data *call;
    zval *return_value;
    zend_function *func;
    zval This;
    zend_class_entry *called_scope;
    zend_execute_data *prev_execute_data;
    zend_array *symbol_table;
    void **run_time_cache;
    zval *literals;
} zend_execute_data;

typedef struct _zend_class_entry {
    char type;
    zend_string *name;
    struct _zend_class_entry *parent;
    int refcount;
    uint32_t ce_flags;
    int default_properties_count;
    int default_static_members_count;
    zval *default_properties_table;
    zval *default_static_members_table;
    zval *static_members_table;
    HashTable function_table;
    HashTable properties_info;
    HashTable constants_table;
    union _zend_function *constructor;
    union _zend_function *destructor;
    union _zend_function *clone;
    union _zend_function *__get;
    union _zend_function *__set;
    union _zend_function *__unset;
    union _zend_function *__isset;
    union _zend_function *__call;
    union _zend_function *__callstatic;
    union _zend_function *__tostring;
    union _zend_function *__debugInfo;
    union _zend_function *serialize_func;
    union _zend_function *unserialize_func;
    zend_class_iterator_funcs iterator_funcs;
    zend_object *(*create_object)(zend_class_entry *);
    zend_object_iterator *(*get_iterator)(zend_class_entry *, zval *, int);
    int (*interface_gets_implemented)(zend_class_entry *, zend_class_entry *);
    union _zend_function *(*get_static_method)(zend_class_entry *, zend_string *);
    int (*serialize)(zval *, unsigned char **, size_t *, zend_serialize_data *);
    int (*unserialize)(zval *, zend_class_entry *, const unsigned char *, size_t, zend_unserialize_data *);
    uint32_t num_interfaces;
    uint32_t num_traits;
    zend_class_entry **interfaces;
    zend_class_entry **traits;
    zend_trait_alias **trait_aliases;
    zend_trait_precedence **trait_precedences;
    union {
        struct {
            zend_string *filename;
            uint32_t line_start;
            uint32_t line_end;
            zend_string *doc_comment;
        } user;
        struct {
            const struct _zend_function_entry *builtin_functions;
            struct _zend_module_entry *module;
        } internal;
    } info;
} zend_class_entry;

typedef struct _zend_property_info {
    uint32_t offset;
    uint32_t flags;
    zend_string *name;
    zend_string *doc_comment;
    zend_class_entry *ce;
} zend_property_info;

typedef struct _zend_constant {
    zval value;
    zend_string *name;
    int flags;
    int module_number;
} zend_constant;

typedef struct _zend_ast {
    zend_ast_kind kind;
    zend_ast_attr attr;
    uint32_t lineno;
    zend_ast *child[1];
} zend_ast;

typedef struct _zend_ast_list {
    zend_ast_kind kind;
    zend_ast_attr attr;
    uint32_t lineno;
    uint32_t children;
    zend_ast *child[1];
} zend_ast_list;

typedef struct _zend_ast_zval {
    zend_ast_kind kind;
    zend_ast_attr attr;
    zval val;
} zend_ast_zval;

typedef struct _zend_ast_decl {
    zend_ast_kind kind;
    zend_ast_attr attr;
    uint32_t start_lineno;
    uint32_t end_lineno;
    uint32_t flags;
    unsigned char *lex_pos;
    zend_string *doc_comment;
    zend_string *name;
    zend_ast *child[4];
} zend_ast_decl;

typedef struct _zend_internal_arg_info {
    const char *name;
    const char *class_name;
    zend_uchar type_hint;
    zend_uchar pass_by_reference;
    zend_bool allow_null;
    zend_bool is_variadic;
} zend_internal_arg_info;

typedef struct _zend_class_iterator_funcs {
    zend_object_iterator_funcs *funcs;
    union _zend_function *zf_new_iterator;
    union _zend_function *zf_valid;
    union _zend_function *zf_current;
    union _zend_function *zf_key;
    union _zend_function *zf_next;
    union _zend_function *zf_rewind;
} zend_class_iterator_funcs;

typedef struct _zend_trait_alias {
    zend_trait_method_reference *trait_method;
    zend_string *alias;
    uint32_t modifiers;
} zend_trait_alias;

typedef struct _zend_trait_precedence {
    zend_trait_method_reference *trait_method;
    union {
        zend_class_entry *ce;
        zend_string *class_name;
    } *exclude_from_classes;
} zend_trait_precedence;

typedef struct _zend_trait_method_reference {
    zend_string *method_name;
    zend_class_entry *ce;
    zend_string *class_name;
} zend_trait_method_reference;

typedef struct _znode {
    zend_uchar op_type;
    zend_uchar flag;
    union {
        znode_op op;
        zval constant;
    } u;
} znode;

typedef struct _zend_fcall_info {
    size_t size;
    HashTable *function_table;
    zval function_name;
    zend_array *symbol_table;
    zval *retval;
    zval *params;
    zend_object *object;
    zend_bool no_separation;
    uint32_t param_count;
} zend_fcall_info;

typedef struct _zend_fcall_info_cache {
    zend_bool initialized;
    zend_function *function_handler;
    zend_class_entry *calling_scope;
    zend_class_entry *called_scope;
    zend_object *object;
} zend_fcall_info_cache;

typedef enum {
    ZEND_HANDLE_FILENAME = 0,
    ZEND_HANDLE_FD = 1,
    ZEND_HANDLE_FP = 2,
    ZEND_HANDLE_STREAM = 3,
    ZEND_HANDLE_MAPPED = 4,
} zend_stream_type;

typedef void (*zend_stream_closer_t)(void *);
typedef size_t (*zend_stream_fsizer_t)(void *);
typedef size_t (*zend_stream_reader_t)(void *, char *, size_t);

typedef struct _zend_mmap {
    size_t len;
    size_t pos;
    void *map;
    char *buf;
    void *old_handle;
    zend_stream_closer_t old_closer;
} zend_mmap;

typedef struct _zend_stream {
    void *handle;
    int isatty;
    zend_mmap mmap;
    zend_stream_reader_t reader;
    zend_stream_fsizer_t fsizer;
    zend_stream_closer_t closer;
} zend_stream;

typedef struct _zend_file_handle {
    union {
        int fd;
        void *fp;
        zend_stream stream;
    } handle;
    const char *filename;
    zend_string *opened_path;
    zend_stream_type type;
    zend_bool free_filename;
} zend_file_handle;
