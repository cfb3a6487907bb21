"""What went wrong in the last call of a JSON function."""

from __future__ import annotations

from zdbg.vm.stdlib.builtin import IntConstant, builtin

JSON_ERROR_NONE: IntConstant = 0
JSON_ERROR_DEPTH: IntConstant = 1
JSON_ERROR_STATE_MISMATCH: IntConstant = 2
JSON_ERROR_CTRL_CHAR: IntConstant = 3
JSON_ERROR_SYNTAX: IntConstant = 4
JSON_ERROR_UTF8: IntConstant = 5
JSON_ERROR_RECURSION: IntConstant = 6
JSON_ERROR_INF_OR_NAN: IntConstant = 7
JSON_ERROR_UNSUPPORTED_TYPE: IntConstant = 8
JSON_ERROR_INVALID_PROPERTY_NAME: IntConstant = 9
JSON_ERROR_UTF16: IntConstant = 10

_MESSAGES = {
    JSON_ERROR_NONE: b"No error",
    JSON_ERROR_DEPTH: b"Maximum stack depth exceeded",
    JSON_ERROR_STATE_MISMATCH: b"State mismatch (invalid or malformed JSON)",
    JSON_ERROR_CTRL_CHAR: b"Control character error, possibly incorrectly encoded",
    JSON_ERROR_SYNTAX: b"Syntax error",
    JSON_ERROR_UTF8: b"Malformed UTF-8 characters, possibly incorrectly encoded",
    JSON_ERROR_RECURSION: b"Recursion detected",
    JSON_ERROR_INF_OR_NAN: b"Inf and NaN cannot be JSON encoded",
    JSON_ERROR_UNSUPPORTED_TYPE: b"Type is not supported",
    JSON_ERROR_INVALID_PROPERTY_NAME: b"The decoded property name is invalid",
    JSON_ERROR_UTF16: b"Single unpaired UTF-16 surrogate in unicode escape",
}


class JsonGlobals:
    error_code = JSON_ERROR_NONE


JSON_G = JsonGlobals()


@builtin
def zif_json_last_error() -> int:
    """One of the JSON_ERROR_ constants."""
    return JSON_G.error_code


@builtin
def zif_json_last_error_msg() -> bytes:
    """The last error in words."""
    return _MESSAGES[JSON_G.error_code]
