// Prints what replay predicts.
#pragma once

#include <stdio.h>

#include "analyzer/forecast/forecast.h"

void report_forecast_text(FILE *out, struct analysis *analysis, const struct forecast *forecast);
void report_forecast_json(FILE *out, struct analysis *analysis, const struct forecast *forecast);
