module.exports = /[a-z]+/;
