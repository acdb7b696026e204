; What a `scatter` or an `if` declares is visible after it too, so they are not scopes.
[(task_definition) (workflow_definition) (struct_definition)] @local.scope

(declaration name: (identifier) @local.definition)
(scatter_statement variable: (identifier) @local.definition)

; Only an identifier that is an expression: the others name members, attributes, tasks and functions.
; `(expression/identifier)` would miss those of draft-2.
(_ value: (identifier) @local.reference)
(_ left: (identifier) @local.reference)
(_ right: (identifier) @local.reference)
(_ condition: (identifier) @local.reference)
(_ collection: (identifier) @local.reference)
(unary_expression operand: (identifier) @local.reference)
(member_expression object: (identifier) @local.reference)
(index_expression index: (identifier) @local.reference)
(if_expression consequence: (identifier) @local.reference)
(if_expression alternative: (identifier) @local.reference)
(map_entry key: (identifier) @local.reference)
(array_literal (identifier) @local.reference)
(arguments (identifier) @local.reference)
(parenthesized_expression (identifier) @local.reference)
