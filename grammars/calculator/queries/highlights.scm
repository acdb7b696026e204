; Where several patterns capture a node, the last one wins.

(identifier) @variable
(parameters (identifier) @variable.parameter)
(function_definition name: (identifier) @function)
(call function: (identifier) @function.call)

"def" @keyword.function
(number) @number
(comment) @comment

["+" "-" "*" "/" "%" "^" "="] @operator
["(" ")"] @punctuation.bracket
["," ";"] @punctuation.delimiter
