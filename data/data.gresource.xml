<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/ulpscope/Ulpscope">
    <file>cases/fd-step-setup.cl</file>
    <file>cases/fd-step.case</file>
    <file>cases/fd-step.cl</file>
    <file>cases/upsample3d.case</file>
    <file>cases/upsample3d.cl</file>
    <file>preludes/cpu.h</file>
    <file>preludes/cuda-as-written.h</file>
    <file>preludes/cuda-on-cpu.h</file>
    <file>preludes/opencl-as-written.h</file>
    <file>preludes/opencl-on-cpu.h</file>
    <file>preludes/opencl-on-cuda.h</file>
  </gresource>
</gresources>
