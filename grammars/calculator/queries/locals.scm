(function_definition) @local.scope

(parameters (identifier) @local.definition)
(assignment name: (identifier) @local.definition)

; Not every identifier: the name in a call is a function's, even if a variable has it too.
(assignment value: (identifier) @local.reference)
(function_definition body: (identifier) @local.reference)
(program (identifier) @local.reference)
(arguments (identifier) @local.reference)
(parenthesized_expression (identifier) @local.reference)
(unary_expression (identifier) @local.reference)
(binary_expression (identifier) @local.reference)
