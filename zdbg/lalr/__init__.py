"""LALR(1) parsing for lark grammars, with bison's precedence rules."""
