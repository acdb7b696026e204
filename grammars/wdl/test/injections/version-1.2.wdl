version 1.2

task greet {
  String text = <<< echo >>>
#                   ^^^^ !injection.content
}
