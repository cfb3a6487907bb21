"""`print` and `call`."""

from support import debug

AT_ECHO = "break ZEND_ECHO_SPEC_CV_HANDLER", "run"


def test_every_superglobal_is_seen_from_a_function(tmp_path):
    names = ["$_GET", "$_POST", "$_COOKIE", "$_FILES", "$_SERVER", "$_ENV", "$_REQUEST"]
    code = f"<?php\nfunction f() {{\n return [{', '.join(names)}];\n}}\nf();"
    printed = debug(tmp_path, code, "break f", "run", *(f"p {name}" for name in names))
    assert all("note: IS_ARRAY" in text for text in printed[2:])


def test_a_superglobal_that_php_has_not_made_says_so(tmp_path):
    printed = debug(tmp_path, "<?php\necho 1;", "start", "p $_REQUEST")
    assert printed[1].startswith("$1 = void\nnote: PHP makes $_REQUEST only when")


def test_a_variable_that_only_looks_like_a_superglobal_is_listed(tmp_path):
    code = "<?php\nextract(['_MINE' => range(1, 2)]);\necho 1;"
    *_, listed, heap = debug(tmp_path, code, "break 3", "run", "info locals", "info heap")
    assert listed == "$_MINE = [1, 2]\n"
    assert "$_MINE" in heap


def test_a_member_past_the_end_of_a_live_value_is_not_called_freed(tmp_path):
    code = '<?php\n$w = "lantern";\n$alias = &$w;\necho $w;'
    looks = "p *z->value.str->val@4", "p $1", "p z->value.arr->nNumUsed", "p z->value.str->val[2]"
    for number, text in enumerate(debug(tmp_path, code, *AT_ECHO, "next", *looks)[3:], 1):
        assert text.startswith(f"${number} = <not modelled>\nnote: this lies past the end")
        assert "a reference to IS_STRING" in text


def test_a_zval_given_for_a_pointer(tmp_path):
    calls = "executor_globals.symbol_table.arData[7].val", "$colour"
    code = '<?php\n$colour = "teal";\necho $colour;'
    printed = debug(tmp_path, code, *AT_ECHO, *(f"call php_var_dump({z}, 1)" for z in calls))
    assert printed[2:] == ['string(4) "teal"\n'] * 2


def test_a_bare_print_adds_nothing_to_an_empty_history(tmp_path):
    printed = debug(tmp_path, "<?php", "p", "p/x", "p 41", "p")
    assert printed == ["The history is empty.\n"] * 2 + ["$1 = 41\n", "$2 = 41\n"]
