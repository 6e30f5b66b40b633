#include "formats/pprof/header.h"

void pc_pprof_header_add(struct pc_profile *profile, const struct pc_pprof_header *header) {
    if (!profile->pprof_header)
        profile->pprof_header = PC_NEW(&profile->arena, struct pc_pprof_header);
    struct pc_pprof_header *all = profile->pprof_header;
    if (!all)
        return;
    if (all->input_count == 0)
        *all = *header;
    all->input_count++;
    if (all->period_type == header->period_type && all->period_unit == header->period_unit)
        all->period = PC_MAX(all->period, header->period);
    all->any_drop_frames |= header->drop_frames != 0;
    if (all->drop_frames != header->drop_frames || all->keep_frames != header->keep_frames)
        all->drop_frames = all->keep_frames = 0;
    if (!all->doc_url)
        all->doc_url = header->doc_url;
}
