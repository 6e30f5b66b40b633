// Names simpleperf's events.
//
// simpleperf writes no EVENT_DESC. Its tools find a name by the attr's type and config, in the list that
// META_INFO holds or else in their built-in one (GetEventNameByAttr in its event_attr.cpp).
#pragma once

#include "formats/perfdata/read/reader.h"

/** Names those of the container's attrs whose name is still unknown, and publishes them all. */
void pc_simpleperf_name_events(struct pc_perfdata_reader *reader, struct pc_bytes event_type_info);
