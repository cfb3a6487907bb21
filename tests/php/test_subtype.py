import random
import re

import pytest
from support import debug


def hierarchy(chance):
    """The declarations, and each name's supertypes."""
    code, supertypes = "", {}
    for number in range(12):
        name = f"I{number}" if number < 5 else f"C{number}"
        interfaces = [known for known in supertypes if known[0] == "I"]
        classes = [known for known in supertypes if known[0] == "C"]
        parents = chance.sample(classes, 1) if classes and chance.random() < 0.8 else []
        named = []
        for interface in chance.sample(interfaces, min(chance.randrange(3), len(interfaces))):
            if not any(interface in supertypes[it] for it in named):  # PHP refuses it twice
                named.append(interface)
        supertypes[name] = {name}.union(*(supertypes[it] for it in parents + named))
        keyword, verb = ("interface", "extends") if name[0] == "I" else ("class", "implements")
        code += f"{keyword} {name} {''.join(f'extends {it}' for it in parents)}"
        code += f" {verb} {', '.join(named)} {{}} " if named else " {} "
    return code, supertypes


@pytest.mark.parametrize("seed", range(5))
def test_both_checks_agree_on_random_hierarchies(tmp_path, seed):
    chance = random.Random(seed)
    code, supertypes = hierarchy(chance)
    pairs = chance.sample([(a, b) for a in supertypes for b in supertypes], 60)
    commands = (f"subtype {a} {b}" for a, b in pairs)
    printed = debug(tmp_path, f"<?php {code}\necho 0;", "b 2", "r", *commands)[2:]
    for (a, b), text in zip(pairs, printed, strict=True):
        walk, table = re.findall(r"(true|false), after (\d+)", text)
        assert walk[0] == table[0] == str(b in supertypes[a]).lower(), text
        assert b[0] == "I" or table[1] == "1"


def test_before_run_it_knows_built_in_classes_and_those_bound_early(tmp_path):
    code = (
        "<?php class A {} class B extends A {} class C implements Countable { function count() {} }"
    )
    early, built_in, late = debug(
        tmp_path, code, "subtype b \\A", "subtype TypeError Throwable", "subtype C A"
    )
    assert early.startswith("B is a subtype of A.")
    assert built_in.startswith("TypeError is a subtype of Throwable.")
    assert late.startswith('No class or interface "C" has been declared.')


def test_objects_and_mistakes(tmp_path):
    code = "<?php class A {} $a = [new A]; $n = 1; function __autoload($c) { exit; }\necho 0;"
    commands = ("subtype $a[0] A", "subtype $n A", "subtype A", "subtype A Missing")
    printed = debug(tmp_path, code, "b 2", "r", *commands)[2:]
    assert [text.splitlines()[0] for text in printed] == [
        "A is a subtype of A.",
        "$n is not an object.",
        "Two classes or objects are required.",
        'No class or interface "Missing" has been declared.',
    ]


def test_an_exponential_walk_is_given_up(tmp_path):
    chain = "".join(f"interface I{n + 1} extends I{n} {{}} " for n in range(40))
    code = f"<?php interface I0 {{}} {chain}\necho 0;"
    text = debug(tmp_path, code, "b 2", "r", "subtype I40 Countable")[-1]
    assert re.search(r"given up, after .*\|  false, after 41 comparisons", text)
