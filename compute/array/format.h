/* Tells the format of an array file by its content. The errors here give the cause alone. */
#pragma once

#include "array/source.h"

typedef enum
{
  ULP_FILE_NPY,
  ULP_FILE_NPZ,
  ULP_FILE_SAFETENSORS,
  ULP_FILE_HDF5,
  ULP_FILE_TEXT,
  ULP_FILE_RAW
} UlpFileFormat;

/* @source is a whole file. Pickles and other known formats that we do not read are refused, with a
 * way to convert them. So is a file whose name promises another format, lest it pass for raw. */
gboolean ulp_detect_format (UlpSource *source, UlpFileFormat *format, GError **error);

/* For what torch.save () wrote: gives the line of Python that converts it, and returns FALSE. */
gboolean ulp_refuse_torch_file (const char *path, GError **error);
