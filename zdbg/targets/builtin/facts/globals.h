/* The engine's global state. */

typedef struct _zend_objects_store {
    zend_object **object_buckets;
    uint32_t top;
    uint32_t size;
    int free_list_head;
} zend_objects_store;

typedef struct _zend_executor_globals {
    zval uninitialized_zval;
    zval error_zval;
    zend_array *symtable_cache[32];
    zend_array **symtable_cache_limit;
    zend_array **symtable_cache_ptr;
    zend_array symbol_table;
    HashTable included_files;
    jmp_buf *bailout;
    int error_reporting;
    int exit_status;
    HashTable *function_table;
    HashTable *class_table;
    HashTable *zend_constants;
    zval *vm_stack_top;
    zval *vm_stack_end;
    zend_vm_stack vm_stack;
    struct _zend_execute_data *current_execute_data;
    zend_class_entry *scope;
    zend_long precision;
    int ticks_count;
    HashTable *in_autoload;
    zend_function *autoload_func;
    zend_bool full_tables_cleanup;
    zend_bool no_extensions;
    HashTable regular_list;
    HashTable persistent_list;
    int user_error_handler_error_reporting;
    zval user_error_handler;
    zval user_exception_handler;
    zend_stack user_error_handlers_error_reporting;
    zend_stack user_error_handlers;
    zend_stack user_exception_handlers;
    zend_error_handling_t error_handling;
    zend_class_entry *exception_class;
    zend_long timeout_seconds;
    int lambda_count;
    HashTable *ini_directives;
    HashTable *modified_ini_directives;
    zend_ini_entry *error_reporting_ini_entry;
    zend_objects_store objects_store;
    zend_object *exception;
    zend_object *prev_exception;
    const zend_op *opline_before_exception;
    zend_op exception_op[3];
    struct _zend_module_entry *current_module;
    zend_bool active;
    zend_bool valid_symbol_table;
    zend_long assertions;
    uint32_t ht_iterators_count;
    uint32_t ht_iterators_used;
    HashTableIterator *ht_iterators;
    HashTableIterator ht_iterators_slots[16];
    void *saved_fpu_cw_ptr;
    fpu_control_t saved_fpu_cw;
    zend_function trampoline;
    zend_op call_trampoline_op;
    void *reserved[4];
} zend_executor_globals;

typedef struct _zend_compiler_globals {
    zend_stack loop_var_stack;
    zend_class_entry *active_class_entry;
    zend_string *compiled_filename;
    int zend_lineno;
    zend_op_array *active_op_array;
    HashTable *function_table;
    HashTable *class_table;
    HashTable filenames_table;
    HashTable *auto_globals;
    zend_bool parse_error;
    zend_bool in_compilation;
    zend_bool short_tags;
    zend_bool unclean_shutdown;
    zend_bool ini_parser_unbuffered_errors;
    zend_llist open_files;
    struct _zend_ini_parser_param *ini_parser_param;
    uint32_t start_lineno;
    zend_bool increment_lineno;
    zend_string *doc_comment;
    uint32_t compiler_options;
    HashTable const_filenames;
    zend_oparray_context context;
    zend_file_context file_context;
    zend_arena *arena;
    zend_string *empty_string;
    zend_string *one_char_string[256];
    HashTable interned_strings;
    const zend_encoding **script_encoding_list;
    size_t script_encoding_list_size;
    zend_bool multibyte;
    zend_bool detect_unicode;
    zend_bool encoding_declared;
    zend_ast *ast;
    zend_arena *ast_arena;
    zend_stack delayed_oplines_stack;
} zend_compiler_globals;

typedef struct _zend_gc_globals {
    zend_bool gc_enabled;
    zend_bool gc_active;
    zend_bool gc_full;
    gc_root_buffer *buf;
    gc_root_buffer roots;
    gc_root_buffer *unused;
    gc_root_buffer *first_unused;
    gc_root_buffer *last_unused;
    gc_root_buffer to_free;
    gc_root_buffer *next_to_free;
    uint32_t gc_runs;
    uint32_t collected;
} zend_gc_globals;

typedef struct _gc_root_buffer {
    zend_refcounted *ref;
    struct _gc_root_buffer *next;
    struct _gc_root_buffer *prev;
    uint32_t refcount;
} gc_root_buffer;

typedef struct _HashTableIterator {
    HashTable *ht;
    HashPosition pos;
} HashTableIterator;

struct _zend_vm_stack {
    zval *top;
    zval *end;
    zend_vm_stack prev;
};

typedef struct _zend_stack {
    int size;
    int top;
    int max;
    void *elements;
} zend_stack;

typedef struct _zend_llist {
    zend_llist_element *head;
    zend_llist_element *tail;
    size_t count;
    size_t size;
    llist_dtor_func_t dtor;
    unsigned char persistent;
    zend_llist_element *traverse_ptr;
} zend_llist;

typedef struct _zend_oparray_context {
    uint32_t opcodes_size;
    int vars_size;
    int literals_size;
    int current_brk_cont;
    int backpatch_count;
    int in_finally;
    uint32_t fast_call_var;
    HashTable *labels;
} zend_oparray_context;

typedef struct _zend_file_context {
    zend_declarables declarables;
    znode implementing_class;
    zend_string *current_namespace;
    zend_bool in_namespace;
    zend_bool has_bracketed_namespaces;
    HashTable *imports;
    HashTable *imports_function;
    HashTable *imports_const;
} zend_file_context;

typedef struct _zend_declarables {
    zend_long ticks;
} zend_declarables;

typedef struct _zend_arena {
    char *ptr;
    char *end;
    zend_arena *prev;
} zend_arena;
