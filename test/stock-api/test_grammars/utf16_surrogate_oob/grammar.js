// The tree shows whether the scanner saw a whole character or half of one.
export default grammar({
  name: 'utf16_surrogate_oob',
  externals: $ => [$.surrogate, $.supplementary],
  rules: {
    program: $ => repeat(choice($.surrogate, $.supplementary)),
  },
});
