/* Zend's macros that are expressions. Each Z_ macro of a zval also has a _P form, of a pointer. */

/* Zend/zend_types.h */
#define HT_INVALID_IDX ((uint32_t) -1)
#define HT_MIN_MASK ((uint32_t) -2)
#define HT_HASH_TO_BUCKET_EX(data, idx) ((data) + (idx))
#define HT_HASH_TO_BUCKET(ht, idx) HT_HASH_TO_BUCKET_EX((ht)->arData, idx)
#define HT_IDX_TO_HASH(idx) (idx)
#define HT_HASH_TO_IDX(idx) (idx)
#define HT_HASH_EX(data, idx) ((uint32_t*)(data))[(int32_t)(idx)]
#define HT_HASH(ht, idx) HT_HASH_EX((ht)->arData, idx)
#define HT_HASH_SIZE(nTableMask) (((size_t)(uint32_t)-(int32_t)(nTableMask)) * sizeof(uint32_t))
#define HT_DATA_SIZE(nTableSize) ((size_t)(nTableSize) * sizeof(Bucket))
#define HT_SIZE_EX(nTableSize, nTableMask) (HT_DATA_SIZE((nTableSize)) + HT_HASH_SIZE((nTableMask)))
#define HT_SIZE(ht) HT_SIZE_EX((ht)->nTableSize, (ht)->nTableMask)
#define HT_USED_SIZE(ht) (HT_HASH_SIZE((ht)->nTableMask) + ((size_t)(ht)->nNumUsed * sizeof(Bucket)))
#define HT_GET_DATA_ADDR(ht) ((char*)((ht)->arData) - HT_HASH_SIZE((ht)->nTableMask))
#define ZEND_SAME_FAKE_TYPE(faketype, realtype) ((faketype) == (realtype) || ((faketype) == _IS_BOOL && ((realtype) == IS_TRUE || (realtype) == IS_FALSE)))
#define GC_REFCOUNT(p) (p)->gc.refcount
#define GC_TYPE(p) (p)->gc.u.v.type
#define GC_FLAGS(p) (p)->gc.u.v.flags
#define GC_INFO(p) (p)->gc.u.v.gc_info
#define GC_TYPE_INFO(p) (p)->gc.u.type_info
#define Z_TYPE_MASK 0xff
#define Z_TYPE_FLAGS_SHIFT 8
#define Z_CONST_FLAGS_SHIFT 16
#define Z_TYPE(zval) zval_get_type(&(zval))
#define Z_TYPE_FLAGS(zval) (zval).u1.v.type_flags
#define Z_CONST_FLAGS(zval) (zval).u1.v.const_flags
#define Z_VAR_FLAGS(zval) (zval).u2.var_flags
#define Z_TYPE_INFO(zval) (zval).u1.type_info
#define Z_NEXT(zval) (zval).u2.next
#define Z_CACHE_SLOT(zval) (zval).u2.cache_slot
#define Z_FE_POS(zval) (zval).u2.fe_pos
#define Z_FE_ITER(zval) (zval).u2.fe_iter_idx
#define Z_COUNTED(zval) (zval).value.counted
#define Z_GC_TYPE(zval) GC_TYPE(Z_COUNTED(zval))
#define Z_GC_FLAGS(zval) GC_FLAGS(Z_COUNTED(zval))
#define Z_GC_INFO(zval) GC_INFO(Z_COUNTED(zval))
#define Z_GC_TYPE_INFO(zval) GC_TYPE_INFO(Z_COUNTED(zval))
#define Z_OBJ_APPLY_COUNT(zval) (Z_GC_FLAGS(zval) & IS_OBJ_APPLY_COUNT)
#define Z_CONSTANT(zval) ((Z_TYPE_FLAGS(zval) & IS_TYPE_CONSTANT) != 0)
#define Z_REFCOUNTED(zval) ((Z_TYPE_FLAGS(zval) & IS_TYPE_REFCOUNTED) != 0)
#define Z_COLLECTABLE(zval) ((Z_TYPE_FLAGS(zval) & IS_TYPE_COLLECTABLE) != 0)
#define Z_COPYABLE(zval) ((Z_TYPE_FLAGS(zval) & IS_TYPE_COPYABLE) != 0)
#define Z_IMMUTABLE(zval) ((Z_TYPE_FLAGS(zval) & IS_TYPE_IMMUTABLE) != 0)
#define Z_SYMBOLTABLE(zval) ((Z_TYPE_FLAGS(zval) & IS_TYPE_SYMBOLTABLE) != 0)
#define Z_OPT_TYPE(zval) (Z_TYPE_INFO(zval) & Z_TYPE_MASK)
#define Z_OPT_CONSTANT(zval) ((Z_TYPE_INFO(zval) & (IS_TYPE_CONSTANT << Z_TYPE_FLAGS_SHIFT)) != 0)
#define Z_OPT_REFCOUNTED(zval) ((Z_TYPE_INFO(zval) & (IS_TYPE_REFCOUNTED << Z_TYPE_FLAGS_SHIFT)) != 0)
#define Z_OPT_COLLECTABLE(zval) ((Z_TYPE_INFO(zval) & (IS_TYPE_COLLECTABLE << Z_TYPE_FLAGS_SHIFT)) != 0)
#define Z_OPT_COPYABLE(zval) ((Z_TYPE_INFO(zval) & (IS_TYPE_COPYABLE << Z_TYPE_FLAGS_SHIFT)) != 0)
#define Z_OPT_IMMUTABLE(zval) ((Z_TYPE_INFO(zval) & (IS_TYPE_IMMUTABLE << Z_TYPE_FLAGS_SHIFT)) != 0)
#define Z_OPT_ISREF(zval) (Z_OPT_TYPE(zval) == IS_REFERENCE)
#define Z_ISREF(zval) (Z_TYPE(zval) == IS_REFERENCE)
#define Z_ISUNDEF(zval) (Z_TYPE(zval) == IS_UNDEF)
#define Z_ISNULL(zval) (Z_TYPE(zval) == IS_NULL)
#define Z_LVAL(zval) (zval).value.lval
#define Z_DVAL(zval) (zval).value.dval
#define Z_STR(zval) (zval).value.str
#define Z_STRVAL(zval) ZSTR_VAL(Z_STR(zval))
#define Z_STRLEN(zval) ZSTR_LEN(Z_STR(zval))
#define Z_STRHASH(zval) ZSTR_HASH(Z_STR(zval))
#define Z_ARR(zval) (zval).value.arr
#define Z_ARRVAL(zval) Z_ARR(zval)
#define Z_OBJ(zval) (zval).value.obj
#define Z_OBJ_HT(zval) Z_OBJ(zval)->handlers
#define Z_OBJ_HANDLER(zval, hf) Z_OBJ_HT((zval))->hf
#define Z_OBJ_HANDLER_P(zv_p, hf) Z_OBJ_HANDLER(*(zv_p), hf)
#define Z_OBJ_HANDLE(zval) (Z_OBJ((zval)))->handle
#define Z_OBJCE(zval) (Z_OBJ(zval)->ce)
#define Z_OBJPROP(zval) Z_OBJ_HT((zval))->get_properties(&(zval))
#define Z_RES(zval) (zval).value.res
#define Z_RES_HANDLE(zval) Z_RES(zval)->handle
#define Z_RES_TYPE(zval) Z_RES(zval)->type
#define Z_RES_VAL(zval) Z_RES(zval)->ptr
#define Z_REF(zval) (zval).value.ref
#define Z_REFVAL(zval) &Z_REF(zval)->val
#define Z_AST(zval) (zval).value.ast
#define Z_ASTVAL(zval) (zval).value.ast->ast
#define Z_INDIRECT(zval) (zval).value.zv
#define Z_CE(zval) (zval).value.ce
#define Z_FUNC(zval) (zval).value.func
#define Z_PTR(zval) (zval).value.ptr
#define Z_REFCOUNT_P(pz) zval_refcount_p(pz)
#define Z_REFCOUNT(z) Z_REFCOUNT_P(&(z))
#define Z_SET_REFCOUNT_P(pz, rc) (GC_REFCOUNT(Z_COUNTED_P(pz)) = (rc))
#define Z_SET_REFCOUNT(z, rc) Z_SET_REFCOUNT_P(&(z), rc)
#define Z_ADDREF_P(pz) (++GC_REFCOUNT(Z_COUNTED_P(pz)))
#define Z_ADDREF(z) Z_ADDREF_P(&(z))
#define Z_DELREF_P(pz) (--GC_REFCOUNT(Z_COUNTED_P(pz)))
#define Z_DELREF(z) Z_DELREF_P(&(z))

/* Zend/zend_string.h */
#define ZSTR_VAL(zstr) (zstr)->val
#define ZSTR_LEN(zstr) (zstr)->len
#define ZSTR_H(zstr) (zstr)->h
#define ZSTR_HASH(zstr) zend_string_hash_val(zstr)
#define ZSTR_IS_INTERNED(s) (GC_FLAGS(s) & IS_STR_INTERNED)
#define IS_INTERNED(s) ZSTR_IS_INTERNED(s)
#define ZSTR_EMPTY_ALLOC() CG(empty_string)
#define _ZSTR_HEADER_SIZE XtOffsetOf(zend_string, val)
#define _ZSTR_STRUCT_SIZE(len) (_ZSTR_HEADER_SIZE + len + 1)

/* Zend/zend_hash.h */
#define zend_hash_num_elements(ht) (ht)->nNumOfElements
#define zend_hash_next_free_element(ht) (ht)->nNextFreeElement
#define ZEND_HASH_APPLY_PROTECTION(ht) ((ht)->u.flags & HASH_FLAG_APPLY_PROTECTION)
#define ZEND_HASH_GET_APPLY_COUNT(ht) (((ht)->u.flags & ZEND_HASH_APPLY_COUNT_MASK) >> ZEND_HASH_APPLY_SHIFT)

/* Zend/zend_gc.h */
#define GC_G(v) (gc_globals.v)
#define GC_ADDRESS(v) ((v) & ~GC_COLOR)
#define GC_INFO_GET_COLOR(v) (((zend_uintptr_t)(v)) & GC_COLOR)

/* Zend/zend_globals_macros.h */
#define EG(v) (executor_globals.v)
#define CG(v) (compiler_globals.v)

/* Zend/zend_compile.h */
#define OBJ_PROP(obj, offset) ((zval*)((char*)(obj) + offset))
#define OBJ_PROP_NUM(obj, num) (&(obj)->properties_table[(num)])
#define OBJ_PROP_TO_OFFSET(num) ((uint32_t)(zend_uintptr_t)OBJ_PROP_NUM(((zend_object*)NULL), num))
#define OBJ_PROP_TO_NUM(offset) ((offset - OBJ_PROP_TO_OFFSET(0)) / sizeof(zval))
#define ZEND_FN_SCOPE_NAME(function) ((function) && (function)->common.scope ? ZSTR_VAL((function)->common.scope->name) : "")
#define ZEND_USER_CODE(type) ((type & 1) == 0)
#define ZEND_CALL_INFO(call) (Z_TYPE_INFO((call)->This) >> 24)
#define ZEND_CALL_KIND_EX(call_info) (call_info & (ZEND_CALL_CODE | ZEND_CALL_TOP))
#define ZEND_CALL_KIND(call) ZEND_CALL_KIND_EX(ZEND_CALL_INFO(call))
#define ZEND_CALL_NUM_ARGS(call) (call)->This.u2.num_args
#define ZEND_CALL_VAR(call, n) ((zval*)(((char*)(call)) + ((int)(n))))
#define ZEND_CALL_VAR_NUM(call, n) (((zval*)(call)) + (ZEND_CALL_FRAME_SLOT + ((int)(n))))
#define ZEND_CALL_ARG(call, n) ZEND_CALL_VAR_NUM(call, ((int)(n)) - 1)
#define ZEND_CALL_USES_STRICT_TYPES(call) (((call)->func->common.fn_flags & ZEND_ACC_STRICT_TYPES) != 0)
#define EX(element) ((execute_data)->element)
#define EX_CALL_INFO() ZEND_CALL_INFO(execute_data)
#define EX_CALL_KIND() ZEND_CALL_KIND(execute_data)
#define EX_NUM_ARGS() ZEND_CALL_NUM_ARGS(execute_data)
#define EX_USES_STRICT_TYPES() ZEND_CALL_USES_STRICT_TYPES(execute_data)
#define EX_VAR(n) ZEND_CALL_VAR(execute_data, n)
#define EX_VAR_NUM(n) ZEND_CALL_VAR_NUM(execute_data, n)
#define EX_VAR_TO_NUM(n) (ZEND_CALL_VAR(NULL, n) - ZEND_CALL_VAR_NUM(NULL, 0))
#define EX_LITERALS() EX(literals)
#define EX_RUN_TIME_CACHE() EX(run_time_cache)
#define EX_CONSTANT(node) RT_CONSTANT_EX(EX_LITERALS(), node)
#define RT_CONSTANT_EX(base, node) ((zval*)(((char*)(base)) + (node).constant))
#define RT_CONSTANT(op_array, node) RT_CONSTANT_EX((op_array)->literals, node)
#define CT_CONSTANT_EX(op_array, num) ((op_array)->literals + (num))
#define CT_CONSTANT(node) CT_CONSTANT_EX(CG(active_op_array), (node).constant)
#define ZEND_OPLINE_NUM_TO_OFFSET(op_array, opline, opline_num) ((char*)&(op_array)->opcodes[opline_num] - (char*)(opline))
#define ZEND_OFFSET_TO_OPLINE(base, offset) ((zend_op*)(((char*)(base)) + (int)offset))
#define ZEND_OFFSET_TO_OPLINE_NUM(op_array, base, offset) (ZEND_OFFSET_TO_OPLINE(base, offset) - op_array->opcodes)
#define OP_JMP_ADDR(opline, node) ZEND_OFFSET_TO_OPLINE(opline, (node).jmp_offset)
#define ZEND_CHECK_ARG_FLAG(zf, arg_num, mask) (((*(uint32_t*)&(zf)->type) >> (((arg_num) + 3) * 2)) & (mask))
#define QUICK_ARG_MUST_BE_SENT_BY_REF(zf, arg_num) ZEND_CHECK_ARG_FLAG(zf, arg_num, ZEND_SEND_BY_REF)
#define QUICK_ARG_SHOULD_BE_SENT_BY_REF(zf, arg_num) ZEND_CHECK_ARG_FLAG(zf, arg_num, ZEND_SEND_BY_REF|ZEND_SEND_PREFER_REF)
#define QUICK_ARG_MAY_BE_SENT_BY_REF(zf, arg_num) ZEND_CHECK_ARG_FLAG(zf, arg_num, ZEND_SEND_PREFER_REF)

/* Zend/zend_execute.h */
#define ZEND_VM_STACK_HEADER_SLOTS ((sizeof(struct _zend_vm_stack) + sizeof(zval) - 1) / sizeof(zval))
#define ZEND_VM_STACK_ELEMETS(stack) (((zval*)(stack)) + ZEND_VM_STACK_HEADER_SLOTS)
#define CACHE_ADDR(num) ((void**)((char*)EX_RUN_TIME_CACHE() + (num)))
#define CACHED_PTR(num) ((void**)((char*)EX_RUN_TIME_CACHE() + (num)))[0]
#define CACHED_PTR_EX(slot) (slot)[0]
#define CACHED_POLYMORPHIC_PTR(num, ce) (CACHE_ADDR(num)[0] == (void*)(ce) ? CACHE_ADDR(num)[1] : NULL)

/* Zend/zend_execute.c */
#define RETURN_VALUE_USED(opline) (!((opline)->result_type & EXT_TYPE_UNUSED))
#define CV_DEF_OF(i) (EX(func)->op_array.vars[i])
#define OPLINE EX(opline)

/* Zend/zend_operators.c */
#define TYPE_PAIR(t1,t2) (((t1) << 4) | (t2))

/* Zend/zend_API.h */
#define ZEND_NUM_ARGS() EX_NUM_ARGS()
#define getThis() (Z_OBJ(EX(This)) ? &EX(This) : NULL)
#define CE_STATIC_MEMBERS(ce) ((ce)->static_members_table)

/* Zend/zend_ast.h */
#define ZEND_AST_SPECIAL_SHIFT 6
#define ZEND_AST_IS_LIST_SHIFT 7
#define ZEND_AST_NUM_CHILDREN_SHIFT 8
#define zend_ast_is_list(ast) ((zend_bool)(((ast)->kind >> ZEND_AST_IS_LIST_SHIFT) & 1))
#define zend_ast_get_list(ast) ((zend_ast_list *)(ast))
#define zend_ast_get_zval(ast) (&((zend_ast_zval *)(ast))->val)
#define zend_ast_get_str(ast) Z_STR_P(zend_ast_get_zval(ast))
#define zend_ast_get_num_children(ast) ((uint32_t)((ast)->kind >> ZEND_AST_NUM_CHILDREN_SHIFT))
#define zend_ast_get_lineno(ast) ((ast)->kind == ZEND_AST_ZVAL ? zend_ast_get_zval(ast)->u2.lineno : (ast)->lineno)

/* Zend/zend_objects_API.h */
#define OBJ_BUCKET_INVALID (1<<0)
#define IS_OBJ_VALID(o) (!(((zend_uintptr_t)(o)) & OBJ_BUCKET_INVALID))
#define GET_OBJ_BUCKET_NUMBER(o) (((zend_intptr_t)(o)) >> 1)

/* Zend/zend_object_handlers.h */
#define ZEND_DYNAMIC_PROPERTY_OFFSET ((uint32_t)(-1))
#define ZEND_WRONG_PROPERTY_OFFSET ((uint32_t)(-2))

/* Zend/zend_constants.h */
#define PHP_USER_CONSTANT INT_MAX

/* Zend/zend_long.h */
#define ZEND_LONG_MAX 9223372036854775807L
#define ZEND_LONG_MIN (-9223372036854775807L-1)
#define ZEND_ULONG_MAX 18446744073709551615UL
#define SIZEOF_ZEND_LONG 8
#define MAX_LENGTH_OF_LONG 21

/* Zend/zend_alloc.h */
#define ZEND_MM_ALIGNMENT 8
#define ZEND_MM_ALIGNED_SIZE(size) (((size) + ZEND_MM_ALIGNMENT - 1L) & ~(ZEND_MM_ALIGNMENT - 1L))

/* Zend/zend_portability.h */
#define NULL ((void *)0)
#define INT_MAX 2147483647
#define INT_MIN (-INT_MAX - 1)
#define offsetof(type, field) ((size_t)&((type *)0)->field)
#define XtOffsetOf(s_type, field) offsetof(s_type, field)
#define EXPECTED(condition) (!!(condition))
#define UNEXPECTED(condition) (!!(condition))
#define MAX(a, b) (((a)>(b))?(a):(b))
#define MIN(a, b) (((a)<(b))?(a):(b))
#define ZEND_NORMALIZE_BOOL(n) ((n) > 0 ? 1 : (((n) < 0) ? -1 : 0))

/* main/php_version.h */
#define PHP_VERSION "7.0.12"
#define PHP_VERSION_ID 70012
#define PHP_MAJOR_VERSION 7
#define PHP_MINOR_VERSION 0
#define PHP_RELEASE_VERSION 12
#define ZEND_VERSION "3.0.0"
