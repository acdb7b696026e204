// The scanner writes to the log.
export default grammar({
  name: 'external_tokens',
  externals: $ => [$.percent],
  rules: {
    text: $ => repeat(choice($.percent, /[^%\s]+/)),
  },
});
