; Where several patterns capture a node, the last one wins.

(string) @string
(pair key: (string) @property)
(escape_sequence) @string.escape

(number) @number
[(true) (false)] @boolean
(null) @constant.builtin

["{" "}" "[" "]"] @punctuation.bracket
["," ":"] @punctuation.delimiter
