; Where several patterns capture a node, the last one wins.

; Names

(identifier) @variable
(input_section (declaration name: (identifier) @variable.parameter))
; Draft-2 declares inputs in the body.
(task_body (declaration name: (identifier) @variable.parameter !value))
(workflow_body (declaration name: (identifier) @variable.parameter !value))
(call_input name: (identifier) @variable.parameter)

(struct_body (declaration name: (identifier) @variable.member))
(member key: (identifier) @variable.member)
(member_expression member: (identifier) @variable.member)
(member_expression object: (identifier) @variable.builtin (#eq? @variable.builtin "task"))
(output_reference member: (identifier) @variable.member)
(runtime_attribute key: (identifier) @property)
(hint key: (identifier) @property)
(meta_entry key: (identifier) @property)
(hint key: (qualified_name (identifier) @property))
(option_name) @attribute

(import namespace: (identifier) @module)
(call_statement (qualified_name namespace: (identifier) @module))

(task_definition name: (identifier) @function)
(workflow_definition name: (identifier) @function)
(call_statement target: (identifier) @function.call)
(call_statement (qualified_name name: (identifier) @function.call))
; A document cannot define functions, so all come from the standard library.
(function_call function: (identifier) @function.builtin)

; Types

(type_identifier) @type
((type_identifier) @type.builtin (#eq? @type.builtin "Directory"))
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
["scatter" "in" "while"] @keyword.repeat
"env" @keyword.modifier
["after" "call" "command" "hints" "input" "meta" "object" "output" "parameter_meta" "requirements" "runtime"] @keyword
(call_statement "as" @keyword)

; Punctuation

["=" "||" "&&" "==" "!=" "<" "<=" ">" ">=" "+" "-" "*" "**" "/" "%" "!"] @operator
["(" ")" "[" "]" "{" "}"] @punctuation.bracket
["," ":" "."] @punctuation.delimiter
["<<<" ">>>" "?"] @punctuation.special
(wildcard "*" @punctuation.special)
(array_type "+" @punctuation.special)
(placeholder ["~{" "${" "}"] @punctuation.special)
