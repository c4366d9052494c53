/* NVIDIA's file of this name would include the cusparse.h that lies beside it. */
#include "cusparse.h"
