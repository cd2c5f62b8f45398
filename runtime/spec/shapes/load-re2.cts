// CommonJS, because only `require` loads a module on first use, synchronously, in a way that bundlers follow.
module.exports = () => require('re2js');
