// The scanner asks for the column at the end of the text.
export default grammar({
  name: 'get_col_eof',
  externals: $ => [$.rest],
  rules: {
    text: $ => $.rest,
  },
});
