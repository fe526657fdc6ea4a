// RUN: --split-input-file
module attributes {demo.value = dense<[1, 2]> : tensor<3xi32>} {}

// -----

module attributes {demo.value = dense<[[1], [2, 3]]> : tensor<2x2xi32>} {}

// -----

module attributes {demo.value = dense<256> : tensor<2xi8>} {}

// -----

module attributes {demo.value = dense<1> : tensor<?xi8>} {}

// -----

module attributes {demo.value = dense<"0x010203"> : tensor<2xi16>} {}

// -----

module attributes {demo.value = dense<1.0> : tensor<complex<f32>>} {}

// -----

module attributes {demo.value = sparse<[[5]], [1]> : tensor<2xi8>} {}

// -----

module attributes {demo.value = affine_map<(i, j) -> (i * j)>} {}

// -----

module attributes {demo.value = affine_map<(i) -> (j)>} {}

// -----

module attributes {demo.value = #dlti.dl_spec<"a" = 1, "a" = 2>} {}

// -----

module attributes {demo.value = #llvm.loop_unroll<often = true>} {}

// -----

func.func private @f(!toy.name-)
