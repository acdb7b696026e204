; Where several patterns capture a node, the last one wins.

; Names

(identifier) @variable
(input_section (declaration name: (identifier) @variable.parameter))
(call_input name: (identifier) @variable.parameter)

(struct_body (declaration name: (identifier) @variable.member))
(member key: (identifier) @variable.member)
(member_expression member: (identifier) @variable.member)
(runtime_attribute key: (identifier) @property)
(meta_entry key: (identifier) @property)
(option_name) @attribute

(import namespace: (identifier) @module)
(qualified_name namespace: (identifier) @module)

(task_definition name: (identifier) @function)
(workflow_definition name: (identifier) @function)
(call_statement target: (identifier) @function.call)
(qualified_name name: (identifier) @function.call)
; A document cannot define functions, so all come from the standard library.
(function_call function: (identifier) @function.builtin)

; Types

(type_identifier) @type
(struct_definition name: (type_identifier) @type.definition)
[(primitive_type) (object_type) "Array" "Map" "Pair"] @type.builtin

; Literals

(comment) @comment
(string) @string
(escape_sequence) @string.escape
(integer) @number
[(float) (version_number)] @number.float
(boolean) @boolean
[(none) (null)] @constant.builtin

; Keywords

"version" @keyword.directive
["import" "alias" "as"] @keyword.import
["task" "workflow"] @keyword.function
"struct" @keyword.type
["if" "then" "else"] @keyword.conditional
["scatter" "in"] @keyword.repeat
["after" "call" "command" "input" "meta" "object" "output" "parameter_meta" "runtime"] @keyword
(call_statement "as" @keyword)

; Punctuation

["=" "||" "&&" "==" "!=" "<" "<=" ">" ">=" "+" "-" "*" "/" "%" "!"] @operator
["(" ")" "[" "]" "{" "}"] @punctuation.bracket
["," ":" "."] @punctuation.delimiter
["<<<" ">>>" "?"] @punctuation.special
(array_type "+" @punctuation.special)
(placeholder ["~{" "${" "}"] @punctuation.special)
