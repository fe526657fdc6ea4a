// RUN:
// REFERENCE: mlir-opt-22
module attributes {
  dlti.dl_spec = #dlti.dl_spec<#dlti.dl_entry<i32, dense<32> : vector<2xi64>>, "dlti.endianness" = "little">,
  dlti.target_system_spec = #dlti.target_system_spec<"CPU" = #dlti.target_device_spec<"cache_line" = 64>>
} {}
