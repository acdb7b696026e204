version 1.1
# <- keyword.directive
#       ^^^ number.float

task count {
# <- keyword.function
#    ^^^^^ function
  input {
# ^^^^^ keyword
    Array[File]+ texts
#   ^^^^^ type.builtin
#         ^^^^ type.builtin
#              ^ punctuation.special
#                ^^^^^ variable.parameter
    String? memory = None
#         ^ punctuation.special
#                  ^ operator
#                    ^^^^ constant.builtin
  }
  Int size = length(texts) + 1
#     ^^^^ variable
#            ^^^^^^ function.builtin
#                   ^^^^^ variable.parameter
#                          ^ operator
#                            ^ number
  command <<< wc ~{sep=" " texts} >>>
# ^^^^^^^ keyword
#         ^^^ punctuation.special
#                ^^ punctuation.special
#                  ^^^ attribute
#                          ^^^^^ variable.parameter
#                               ^ punctuation.special
  runtime {
    memory: "~{size} GB\n"
#   ^^^^^^ property
#              ^^^^ variable
#                    ^^ string
#                      ^^ string.escape
  }
  meta { stable: true } # Or so we hope.
#        ^^^^^^ property
#                ^^^^ boolean
#                     ^ punctuation.bracket
#                                  ^^^^ comment
}
