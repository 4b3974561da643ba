#include "mime/documents/pdf/read_pdf.hpp"
