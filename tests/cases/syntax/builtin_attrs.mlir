// RUN: --allow-unregistered-dialect
// REFERENCE: mlir-opt-22
"demo.numbers"() {
  nested = dense<[[1, -2], [3, 255]]> : tensor<2x2xi8>,
  unsigned = dense<[0, 255]> : vector<2xui8>,
  all_equal = dense<[7, 7, 7]> : tensor<3xindex>,
  odd_width = dense<[-4, 3]> : tensor<2xi3>,
  empty = dense<[[], []]> : tensor<2x0xf32>,
  floats = dense<[1.5, 0x7FC00000]> : tensor<2xf32>,
  pairs = dense<[(1.0, 2.0), (3.0, 4.0)]> : tensor<2xcomplex<f64>>,
  bytes = dense<"0x0100000002000000"> : tensor<2xi32>,
  bits = dense<"0x05"> : tensor<3xi1>,
  long_bits = dense<"0x0102030405060708090A0B0C1D"> : tensor<101xi1>,
  words = dense<["one", "two"]> : tensor<2x!demo.word>
} : () -> ()
"demo.tiny_floats"() {
  rounded = dense<[0.25, 0.75, -2.5, 100.0]> : tensor<4xf4E2M1FN>,
  no_minus_zero = dense<[-0.0, 0.1, 1000.0]> : tensor<3xf8E4M3FNUZ>,
  powers = dense<[1.0, 5.0, 0xFE]> : tensor<3xf8E8M0FNU>,
  three_bytes = array<i24: -1, 2>
} : () -> ()
"demo.sparse"() {
  some = sparse<[[0, 1], [2, 3]], [5, 6]> : tensor<3x4xi32>,
  lone = sparse<1, 2.0> : tensor<2x2xf32>,
  zeros = sparse<> : tensor<2xi32>
} : () -> ()
"demo.maps"() {
  ordered = affine_map<(i, j)[n] -> (3 + n + j + i, 2 * n * i, -(i + j), i - j * 4)>,
  merged = affine_map<(i) -> (i * 3 - i, i - (i floordiv 8) * 8, (i * 6 + 4) floordiv 2, (i mod 12) mod 3)>,
  folded = affine_map<() -> (-7 floordiv 2, -7 ceildiv 2, -7 mod 2, 1 floordiv 0)>,
  set = affine_set<(i)[n] : (i <= n, i == 3)>,
  always = affine_set<(i) : ()>,
  identity = memref<2xf32, affine_map<(i) -> (i)>>
} : () -> ()
"demo.resources"() {
  a = dense_resource<second> : tensor<2xi8>,
  b = dense_resource<first> : tensor<1xi8>,
  c = dense_resource<missing> : tensor<1xi8>
} : () -> ()

{-#
  dialect_resources: {
    builtin: {first: "0x01000000ff", unused: "0x0100000000", second: "0x010000000102"}
  },
  external_resources: {
    tool: {enabled: true, "long name": "text", blob: "0x0400000001020304"}
  }
#-}
