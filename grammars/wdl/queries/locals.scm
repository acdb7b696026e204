; What a `scatter` or an `if` declares is visible after it too, so they are not scopes.
[(task_definition) (workflow_definition) (struct_definition)] @local.scope

(declaration name: (identifier) @local.definition)
(scatter_statement variable: (identifier) @local.definition)

; Only an identifier that is an expression: the others name members, attributes, tasks and functions.
(expression/identifier) @local.reference
