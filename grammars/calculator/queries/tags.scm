(function_definition name: (identifier) @name) @definition.function
(assignment name: (identifier) @name) @definition.variable
(call function: (identifier) @name) @reference.call
