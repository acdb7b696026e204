// The tree shows whether the `x` is in an odd column.
export default grammar({
  name: 'depends_on_column',
  externals: $ => [$.even_column, $.odd_column],
  rules: {
    x_is_at: $ => choice($.even_column, $.odd_column),
  },
});
