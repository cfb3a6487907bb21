"""C expressions, frames and php-src's helpers in a real php, against what the script knows."""

import random
import re

import pytest
from phps import opcache_options
from targets.native.tracing import finish, step
from targets.native.viewing import View

from zdbg.cview.datatypes.layout import Layout
from zdbg.cview.expressions.completion import complete_expression
from zdbg.cview.formatting.values import frame_text
from zdbg.errors import DebuggerError, MemoryFault, WriteRefused
from zdbg.targets.native.c.handler_table import choices
from zdbg.targets.native.process import events


def without_addresses(text):
    return re.sub(r"0x[0-9a-f]{6,}", "ADDR", text)


def names(view):
    return [frame.name for frame in view.frames()]


def test_before_run(runs, php):
    view = View(runs, php)
    assert view.p("sizeof(zval)") == "16"
    assert view.string("PHP_VERSION") == php.release
    assert "uint32_t nNumOfElements;" in Layout(True).describe(view.value("(HashTable *)0").type)
    assert re.fullmatch(
        r"\{HashTable \*\((const )?HashTable \*\)\} 0x\w+ <zend_array_dup>",
        view.p("zend_array_dup"),
    )
    assert view.p("zif_usort").endswith("<zif_usort>")
    assert "current_execute_data" in complete_expression("EG(cur", view.scope)
    assert "zim_ArrayObject_append" in complete_expression("zim_ArrayO", view.scope)
    with pytest.raises(MemoryFault):
        view.p("EG(precision)")
    texts = "&executor_globals", "&ZEND_ECHO_SPEC_CV_HANDLER", "&zif_usort"
    running = View(runs, php, "")
    assert [view.p(text) for text in texts] == [running.p(text) for text in texts]


def test_the_tutorials_session(runs, php):
    view = View(runs, php, '$a = 100; echo $a; $s = "hello" . $a; echo $s;')
    view.run_to("ZEND_ECHO_SPEC_CV_HANDLER")
    frame = without_addresses(frame_text(view.scope.frame, view.history))
    assert frame == "ZEND_ECHO_SPEC_CV_HANDLER (execute_data=ADDR)"
    assert names(view)[1:3] == ["execute_ex", "zend_execute"]
    assert (view.p("z->u1.v.type"), view.notes("z->u1.v.type")) == ("4 '\\004'", ["IS_LONG"])
    assert view.p("opline->handler").endswith("<ZEND_ECHO_SPEC_CV_HANDLER>")
    assert view.notes("opline->opcode") == ["ZEND_ECHO"]
    assert view.number("z == &$a && z == EX_VAR(opline->op1.var) && Z_LVAL_P(z) == 100")
    view.value("z->value.lval = 7")
    view.run_to("ZEND_ECHO_SPEC_CV_HANDLER")
    assert view.string("Z_STRVAL_P(z)") == "hello7"
    assert view.notes("z->u1.type_info") == ["IS_STRING, IS_TYPE_REFCOUNTED"]
    assert complete_expression("z->value.st", view.scope) == ["str"]
    finish(view.process)
    assert runs.out == "7hello7"


def test_operands_under_zends_names(runs, php):
    code = "$a = [[1, 2]]; $k = 1; $a[0][$k] = 'v'; $a[] = $k + 41; echo $a[$k]; @$k = $none;"
    view = View(runs, php, code).run_to("ZEND_ASSIGN_SPEC")
    assert view.number("variable_ptr == &$a && value == RT_CONSTANT(opline, opline->op2)")
    view.run_to("ZEND_ASSIGN_DIM")
    assert view.number("zend_hash_num_elements(Z_ARRVAL_P(object_ptr))") == 2
    assert view.number("dim == &$k") and view.string("Z_STRVAL_P(value)") == "v"
    view.run_to("ZEND_ADD_SPEC")
    assert view.number("Z_LVAL_P(op1) + Z_LVAL_P(op2)") == 42
    assert view.run_to("ZEND_ASSIGN_DIM").p("dim") == "<not used by this opline>"
    assert view.run_to("ZEND_FETCH_DIM_R").number("container == &$a && dim == &$k")
    assert view.run_to("ZEND_ASSIGN_SPEC").number("value == &EG(uninitialized_zval)")


BUSY = """
    class A { public $p = [1]; static $s = 1; const C = 2;
        function f(int $x, ...$r) { $this->p[] = $x; $this->p[0]++; return self::$s += self::C; } }
    function g(&$r) { static $n = 0; global $o; $r .= "x$n"; yield $n++ => $o ?? 0; }
    $o = new A; $t = '';
    for ($i = 0; $i < 3; $i++) {
        try { $o->f($i, 1); [$x, $y] = $o->p; throw new Exception("e"); }
        catch (Exception $e) { unset($e); } finally { $z = isset($o->q) ? 1.5 * $i : -$i; }
        foreach (g($t) as $k => $v) switch ($k) { case 0: echo strlen($t); default: $x <=> $y; }
    }
"""


@pytest.mark.parametrize("optimised", [False, True])
def test_every_handler_of_a_run_is_named_and_has_its_operands(runs, php, optimised):
    view = View(runs, php, BUSY, *(opcache_options(php) if optimised else ()))
    facts, seen = view.target.facts, set()
    while isinstance(event := step(view.process), events.Opline):
        view.event = event
        view.select(0)
        frame = view.scope.frame
        seen.add(frame.name)
        assert facts.opcode_names[view.number("opline->opcode")] in frame.symbol.definition.opcodes
        assert view.number(f"opline->handler == &{frame.name}")
        assert view.p("opline->handler").endswith(f"<{frame.name}>")
        assert view.number("EG(current_execute_data) == execute_data")
        found = choices(facts, facts.opcode_names[view.number("opline->opcode")]).get(
            event.slot, {}
        )
        for rule in {"OP1", "OP2"} & set(found):
            assert view.notes(f"opline->{rule.lower()}_type")[0].startswith(f"IS_{found[rule]}")
        for name in frame.names()[2:]:
            assert frame.variable(name).unknown or view.p(f"*{name}")
    assert len(seen) > 40


def test_parameters_at_a_functions_entry(runs, php):
    code = "function f() { $a = [1, 2, 3];\n$a[] = 4; return count($a); } echo f();"
    view = View(runs, php, code).run_to("ZEND_DO_").run_to("zend_array_dup")
    assert view.number("source->nNumOfElements") == 3
    assert view.number("opline->lineno") == 2 and view.number("source == Z_ARR($a)")
    frames = names(view)
    handler = frames.index("execute_ex") - 1
    assert frames[handler] == "ZEND_ASSIGN_DIM_SPEC_CV_UNUSED_OP_DATA_CONST_HANDLER"
    assert frames.count(frames[handler]) == 1
    view.value("source = &zend_empty_array")
    view.select(handler)
    assert view.number("Z_LVAL_P(value)") == 4
    finish(view.process)
    assert runs.out == "1"


def test_parameters_in_vector_registers(runs, php):
    view = View(runs, php, "echo number_format(1234.5, 2, '.', '_');").run_to("ZEND_DO_")
    view.run_to("zend_dtoa")
    assert view.value(view.scope.frame.names()[0]).number() == 1234.5


def test_a_built_in_and_its_callback(runs, php):
    code = "function f($a, $b) {\nreturn $a - $b; }\n$list = [3, 1, 2]; usort($list, 'f');"
    view = View(runs, php, code).run_to("zif_usort")
    frame = without_addresses(frame_text(view.scope.frame, view.history))
    assert frame == "zif_usort (execute_data=ADDR, return_value=ADDR)"
    assert view.number("ZEND_CALL_NUM_ARGS(execute_data)") == 2
    assert view.string("Z_STRVAL_P(ZEND_CALL_ARG(execute_data, 2))") == "f"
    assert view.string("get_active_function_name()") == "usort"
    assert view.p("EX(func)->internal_function.handler").endswith("<zif_usort>")
    assert view.number("opline->lineno == 3 && Z_ISREF($list)")
    view.run_to("ZEND_SUB_SPEC")
    shown = [name for name in names(view) if re.match("ZEND_|execute_ex|zend_call_function", name)]
    assert [name.partition("_SPEC")[0] for name in shown] == [
        "ZEND_SUB", "execute_ex", "zend_call_function", shown[3].partition("_SPEC")[0], "execute_ex"
    ]  # fmt: skip
    assert re.match("ZEND_DO_[IF]CALL", shown[3])
    trace = view.dump(lambda dump: dump.backtrace(view.value("EG(current_execute_data)")))
    script = runs.folder / "main.php"
    assert without_addresses(trace) == (
        f"[ADDR] f(3, 1) {script}:2 \n"
        '[ADDR] usort(reference, "f") [internal function]\n'
        f"[ADDR] (main) {script}:3 \n"
    )


def test_frames_in_the_middle_of_a_handler(runs, php):
    code = "function f() { $i = 1; echo '';\n$j = 2;\n$i++; } array_map('f', [1]);"
    view = View(runs, php, code).run_to("execute_ex")
    assert names(view)[0] == "execute_ex" and view.number(
        "execute_data == EG(current_execute_data)"
    )
    view.run_to("ZEND_ECHO")
    view.process.breakpoints.add(view.number("(long) (opline + 2)->handler"))
    assert isinstance(view.resume(), events.Breakpoint)
    frames = [name for name in names(view) if re.match("ZEND_|execute_ex|zif_", name)]
    assert re.fullmatch(
        r"ZEND_\w+_INC_SPEC_CV\w+ execute_ex zif_array_map ZEND_DO_\w+ execute_ex", " ".join(frames)
    )
    assert view.number("opline->lineno") == 3 and view.number("Z_LVAL($i)") == 1


def test_frames_in_a_cold_handler(runs, php):
    """The compiler moves such handlers out of execute_ex, to a place without an exported name."""
    code = "function f() { echo ''; echo 'a' . PHP_EOL <=> 1; eval('1;'); } array_map('f', [1]);"
    view = View(runs, php, code).run_to("ZEND_ECHO").run_to("compile_string")
    frames = [name for name in names(view) if re.match("ZEND_|execute_ex", name)]
    assert re.fullmatch(
        r"ZEND_INCLUDE_OR_EVAL\w+ execute_ex ZEND_DO_\w+ execute_ex", " ".join(frames)
    )


def test_a_method_written_in_c_is_named_all_through(runs, php):
    view = View(runs, php, "$e = new ArrayObject([]); $e->append(1);")
    view.run_to("zim_ArrayObject_append")
    assert view.string("ZSTR_VAL(Z_OBJCE(EX(This))->name)") == "ArrayObject"
    assert re.search(r"<zim_\w+_append\+4>", view.p("$pc + 4"))


def test_a_stale_opline_misleads_no_helper(runs, php):
    view = View(runs, php, "$a = 1; $b = 2;\n$a++;\n$a++;\n$c = $a + $b;").run_to("ZEND_ADD_SPEC")
    assert view.number("EX(opline) != opline") and "stale" in view.notes("EX(opline)")[0]
    assert view.number("zend_get_executed_lineno()") == 4
    frame = view.value("execute_data")
    assert view.dump(lambda dump: dump.backtrace(frame)).endswith(":4 \n")
    assert without_addresses(view.dump(lambda dump: dump.operands(frame))) == (
        "op1 => [ADDR] IS_CV: [ADDR] long: 3\nop2 => [ADDR] IS_CV: [ADDR] long: 2\n"
        "result => [ADDR] IS_TMP_VAR\n"
    )


HELPED = """
    interface I {} abstract class B implements I { const K = 5; }
    class C extends B { protected $p = 'd'; public static $s = 3; public int $t;
        function m($x) { $y = [7, 8.5, "s$x"]; unset($y[0]); $h = ['k' => $y, -4 => null];
            $o = new stdClass; $o->a = true; $n = 1 << 40; $big = [$n => 1]; echo $x; } }
    define('MINE', 9); (new C)->m(1);
"""


def test_the_helpers(runs, php):
    view = View(runs, php, HELPED).run_to("ZEND_ECHO")

    def shown(method, text, *more):
        value = view.value(text)
        return without_addresses(
            view.dump(lambda dump: getattr(dump, method)(value, *(getattr(dump, m) for m in more)))
        )

    assert shown("zval", "&$y") == (
        "[ADDR] (refcount=2) array:     Packed(2)[ADDR]: {\n"
        "      [1] 1 => [ADDR] double: 8.500000\n"
        "      [2] 2 => [ADDR] (refcount=1) string: s1\n}\n  \n"
    )
    assert shown("table", "Z_ARR($h)", "element") == (
        "Hash(2)[ADDR]: {\n  [0] k => [ADDR] (refcount=2) array: \n  [1] -4 => [ADDR] NULL\n}\n"
    )
    assert "1099511627776 => " in shown("table", "Z_ARR($big)", "element")
    assert "object(stdClass) #2" in shown("zval", "&$o") and "a => [ADDR] bool: true" in shown(
        "zval", "&$o"
    )
    assert "[ADDR] C->m(1) " in shown("backtrace", "execute_data")
    assert "[0] 'x'\n[ADDR] long: 1\n" in shown("variables", "execute_data")
    view.value("$ce = Z_OBJCE($this)")
    assert shown("inheritance", "$ce").startswith(
        "class C extends B implements I {\n abstract class B implements I {"
    )
    assert '[0] m => "m"' in shown("table", "&$ce->function_table", "function")
    assert "K => [ADDR] long: 5" in shown("table", "&$ce->constants_table", "constant")
    view.history.options.elements = 1 << 20
    assert "MINE => [ADDR] long: 9" in shown("table", "EG(zend_constants)", "constant")
    info = '(zend_property_info *)zend_hash_str_find_ptr(&$ce->properties_info, "{}", 1)'
    assert "(ZEND_ACC_PROTECTED)" in shown("property_info", info.format("p"))
    assert "string: d" in shown("property_info", info.format("p"))
    assert "long: 3" in shown("property_info", info.format("s"))


def test_the_helpers_on_enums_and_hooks(runs, php):
    if php.version < (8, 4):
        pytest.skip("needs property hooks")
    code = "enum E { case A; } class H { public $v { get => 1; } } $e = E::A; $h = new H; echo 1;"
    view = View(runs, php, code).run_to("ZEND_ECHO")
    assert view.dump(lambda dump: dump.inheritance(view.value("Z_OBJCE($e)"))).startswith("enum E ")
    table = "&Z_OBJCE($h)->properties_info"
    info = view.value(f'(zend_property_info *)zend_hash_str_find_ptr({table}, "v", 1)')
    assert "default value: none" in view.dump(lambda dump: dump.property_info(info))


def test_notes_on_flags(runs, php):
    view = View(runs, php, HELPED).run_to("ZEND_ECHO")
    assert view.notes("EX(This).u1.type_info") == [
        "IS_OBJECT, IS_TYPE_REFCOUNTED | IS_TYPE_COLLECTABLE, ZEND_CALL_RELEASE_THIS"
    ]
    assert view.notes("Z_ARR($y)->u.flags") == ["HASH_FLAG_PACKED | HASH_FLAG_STATIC_KEYS"]
    assert "IS_STR_INTERNED" in view.notes("EX(func)->common.function_name->gc.u.type_info")[0]
    assert "ZEND_ACC_PUBLIC" in view.notes("EX(func)->common.fn_flags")[0]
    assert "ZEND_ACC_EXPLICIT_ABSTRACT_CLASS" in view.notes("Z_OBJCE($this)->parent->ce_flags")[0]
    assert view.notes("EX(func)->type") == ["ZEND_USER_FUNCTION"]
    assert view.notes("opline->op1_type") == ["IS_CV"]


def test_lookups_agree_with_the_engines_own(runs, php):
    generator = random.Random(14)
    keys = [generator.randbytes(generator.randrange(1, 20)) + b"k" for _ in range(40)]
    numbers = [generator.randrange(-(1 << 62), 1 << 62) for _ in range(20)] + [0, 3]
    written = [f'hex2bin("{key.hex()}")' for key in keys] + list(map(str, numbers))
    code = f"$h = array_flip([{', '.join(written)}]); $p = range(5, 9); unset($p[3]); echo 1;"
    view = View(runs, php, code + "echo $later;").run_to("ZEND_ECHO")
    executor, table = view.target.executor, view.number("Z_ARR($h)")
    for index, key in enumerate(keys + numbers):
        assert view.number(f"Z_LVAL_P((zval *){executor.find(table, key)})") == index
    assert executor.find(table, b"absent") == executor.find(table, 1) == 0
    assert view.number("Z_LVAL_P(zend_hash_index_find(Z_ARR($p), 4))") == 9
    assert not view.number(
        "zend_hash_index_exists(Z_ARR($p), 3) || zend_hash_index_exists(Z_ARR($p), -1)"
    )
    assert not view.number('zend_hash_str_exists(&zend_empty_array, "k", 1)')
    real = view.target.symbols.find("zend_array_count").address
    counted = view.process.call(real, view.number("&EG(symbol_table)")).value & 0xFFFFFFFF
    assert view.number("zend_array_count(&EG(symbol_table))") == counted
    assert view.number("Z_TYPE($_SERVER) == IS_ARRAY && Z_LVAL($argc) == 1")


def test_the_structs_that_no_header_declares(runs, php):
    code = """
        class A { function f() { return function () {}; } }
        $a = new A; $c = $a->f(); $w = WeakReference::create($a); gc_collect_cycles();
        $cycle = new A; $cycle->self = $cycle; $kept = $cycle; unset($kept);
        if (PHP_VERSION_ID >= 80000) { $m = new WeakMap; $m[$a] = 1; }
        $status = gc_status(); extract($status); $used = memory_get_usage(); echo 1;
    """
    view = View(runs, php, code, "-d", "error_reporting=0").run_to("ZEND_ECHO")
    view.value("$closure = (zend_closure *)Z_OBJ($c)")
    assert view.number("Z_OBJ($closure->this_ptr) == Z_OBJ($a)")
    assert view.number("$closure->called_scope == Z_OBJCE($a)")
    before = "((%s *)((char *)Z_OBJ(%s) - XtOffsetOf(%s, std)))"
    assert view.number(before % ("zend_weakref", "$w", "zend_weakref") + "->referent == Z_OBJ($a)")
    if php.version >= (8, 0):
        assert (
            view.number(before % ("zend_weakmap", "$m", "zend_weakmap") + "->ht.nNumOfElements")
            == 1
        )
    assert view.number("GC_G(gc_threshold) == Z_LVAL($threshold) && GC_G(gc_runs) == Z_LVAL($runs)")
    assert view.number("zend_memory_usage(0) == Z_LVAL($used)")
    root = view.target.executor.root_of(view.number("Z_OBJ($cycle)"))
    assert view.number(f"((gc_root_buffer *){root})->ref == Z_COUNTED($cycle)")
    assert "GC_PURPLE, place" in view.notes("Z_OBJ($cycle)->gc.u.type_info")[0]


def test_calls(runs, php):
    view = View(runs, php, "$a = [1]; $e = new Exception; echo 'end';").run_to("ZEND_ECHO")
    assert view.number("zend_is_true($a)") == 1
    assert view.number('zend_strtod("2.5e3", 0)') == 2500
    assert view.number("instanceof_function(Z_OBJCE($e), zend_ce_throwable)")
    assert view.p("php_var_dump($a, 1)") == "void"
    view.value('php_printf("%s %d %.1f|", "text", -3, 1.5)')
    with pytest.raises(DebuggerError, match="cannot call"):
        view.value("zif_usort(0, 0)")
    with pytest.raises(DebuggerError, match="unknown return type"):
        view.value("getpid()")
    with pytest.raises(WriteRefused):
        view.value('$a.value.ptr = "in zdbg"')
    finish(view.process)
    assert runs.out == "array(1) {\n  [0]=>\n  int(1)\n}\ntext -3 1.5|end"


def test_bad_addresses_get_a_message(runs, one_php):
    view = View(runs, one_php, "echo 1;").run_to("ZEND_ECHO")
    for text in ("*(zval *)0", "*(long *)-8", "*(char *)8 = 1", "zend_hash_index_find(16, 1)"):
        with pytest.raises(MemoryFault):
            view.p(text)
    assert view.p("(char *)8") == "0x8 <error: Cannot access memory at address 0x8>"
